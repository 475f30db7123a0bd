"""Turns the library's pd_dataset into an xarray Dataset, without copying its values."""

import ctypes
import json
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._errors import InputError
from ._library import (
    PD_AS_BYTE,
    PD_AS_DOUBLE,
    PD_AS_INT,
    PD_AS_SHORT,
    PD_AS_TEXT,
    library,
    pd_dataset,
    pd_dataset_attribute,
    pd_dataset_variable,
)

TYPES: dict[int, np.dtype[Any]] = {
    PD_AS_DOUBLE: np.dtype(np.float64),
    PD_AS_SHORT: np.dtype(np.int16),
    PD_AS_BYTE: np.dtype(np.int8),
    PD_AS_INT: np.dtype(np.int32),
}
# Smaller variables are copied, so that keeping a few numbers does not keep a whole result.
LEAST_SHARED = 4096


class Owner:
    """Frees a pd_dataset once nothing refers to it."""

    def __init__(self) -> None:
        self.pointer = ctypes.POINTER(pd_dataset)()
        self._free = library.pd_dataset_free  # `library` may be gone when the interpreter exits

    def __del__(self) -> None:
        self._free(self.pointer)


class Memory:
    """A variable's values, for NumPy. An array keeps this as its base, and so their owner."""

    def __init__(self, owner: Owner, variable: pd_dataset_variable) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (variable.values, False),
            "typestr": TYPES[variable.type].str,
            "shape": tuple(variable.lengths[: variable.rank]),
        }


def values_of(owner: Owner, variable: pd_dataset_variable) -> NDArray[Any]:
    if variable.type != PD_AS_TEXT:
        shared = np.asarray(Memory(owner, variable))
        return shared.copy() if shared.size < LEAST_SHARED else shared
    texts = (ctypes.c_char_p * variable.count).from_address(variable.values)
    return np.array([text.decode() for text in texts], dtype=str)


def to_variable(owner: Owner, variable: pd_dataset_variable) -> xr.Variable:
    texts = {"long_name": variable.long_name, "units": variable.units, "scale": variable.scale}
    attributes: dict[str, Any] = {key: text.decode() for key, text in texts.items() if text}
    if variable.code_count:
        attributes["flag_values"] = np.arange(variable.code_count, dtype=TYPES[variable.type])
        attributes["flag_meanings"] = b" ".join(variable.code_names[: variable.code_count]).decode()
    dimensions = [name.decode() for name in variable.dimensions[: variable.rank]]
    return xr.Variable(dimensions, values_of(owner, variable), attributes, fastpath=True)


def to_attribute(attribute: pd_dataset_attribute) -> Any:
    if attribute.text is not None:
        return attribute.text.decode()
    numbers = np.array(attribute.numbers[: attribute.count], TYPES[attribute.type])
    return numbers[0] if numbers.size == 1 else numbers


def to_xarray(owner: Owner) -> xr.Dataset:
    given = owner.pointer.contents
    variables = given.variables[: given.variable_count]
    attributes = given.attributes[: given.attribute_count]
    dataset = xr.Dataset(
        {each.name.decode(): to_variable(owner, each) for each in variables},
        attrs={each.name.decode(): to_attribute(each) for each in attributes},
    )
    dataset.encoding["summary"] = given.summary.decode()
    return dataset


def summary(result: xr.Dataset) -> dict[str, Any]:
    """The statistics of summary.json, for the whole of a result that `run` or `open` returned."""
    if "summary" not in result.encoding:
        raise InputError("this Dataset has no summary; give one that run or open returned")
    return dict(json.loads(result.encoding["summary"]))
