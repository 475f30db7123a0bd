"""Turns the library's pd_dataset into an xarray Dataset, without copying its values."""

import ctypes
import json
from functools import lru_cache
from typing import Any, NamedTuple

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


class Layout(NamedTuple):
    """All of a variable but its values, except that a coordinate has those too."""

    name: bytes
    texts: tuple[bytes, bytes, bytes]  # long_name, units and scale
    type: int
    dimensions: tuple[bytes, ...]
    lengths: tuple[int, ...]
    code_names: tuple[bytes, ...]
    coordinate: bytes | tuple[str, ...] | None


def layout_of(variable: pd_dataset_variable, values: NDArray[Any]) -> Layout:
    dimensions = tuple(variable.dimensions[: variable.rank])
    coordinate: bytes | tuple[str, ...] | None = None
    if dimensions == (variable.name,):
        coordinate = tuple(values) if variable.type == PD_AS_TEXT else values.tobytes()
    texts = variable.long_name, variable.units, variable.scale
    code_names = tuple(variable.code_names[: variable.code_count])
    return Layout(
        variable.name, texts, variable.type, dimensions, values.shape, code_names, coordinate
    )


def blank_variable(layout: Layout) -> xr.Variable:
    keys = "long_name", "units", "scale"
    attributes: dict[str, Any] = {
        key: text.decode() for key, text in zip(keys, layout.texts, strict=True) if text
    }
    if layout.code_names:
        attributes["flag_values"] = np.arange(len(layout.code_names), dtype=TYPES[layout.type])
        attributes["flag_meanings"] = b" ".join(layout.code_names).decode()
    if isinstance(layout.coordinate, bytes):
        values = np.frombuffer(layout.coordinate, TYPES[layout.type])
    else:
        values = np.broadcast_to(layout.coordinate or 0, layout.lengths)
    return xr.Variable([each.decode() for each in layout.dimensions], values, attributes)


@lru_cache(maxsize=4)
def blank_dataset(layouts: tuple[Layout, ...]) -> xr.Dataset:
    """xarray copies a Dataset in a third of the time that it takes to make one. That counts in a
    loop of short runs."""
    return xr.Dataset({each.name.decode(): blank_variable(each) for each in layouts})


def to_attribute(attribute: pd_dataset_attribute) -> Any:
    if attribute.text is not None:
        return attribute.text.decode()
    numbers = np.array(attribute.numbers[: attribute.count], TYPES[attribute.type])
    return numbers[0] if numbers.size == 1 else numbers


def to_xarray(owner: Owner) -> xr.Dataset:
    given = owner.pointer.contents
    variables = given.variables[: given.variable_count]
    values = {each.name.decode(): values_of(owner, each) for each in variables}
    blank = blank_dataset(tuple(map(layout_of, variables, values.values())))
    dataset = blank.copy(data={name: values[str(name)] for name in blank.data_vars})
    attributes = given.attributes[: given.attribute_count]
    dataset.attrs = {each.name.decode(): to_attribute(each) for each in attributes}
    dataset.encoding = {"summary": given.summary.decode()}
    return dataset


def summary(result: xr.Dataset) -> dict[str, Any]:
    """The statistics of summary.json, for the whole of a result that `run` or `open` returned."""
    if "summary" not in getattr(result, "encoding", {}):
        raise InputError("this has no summary; give a Dataset that run or open returned")
    return dict(json.loads(result.encoding["summary"]))
