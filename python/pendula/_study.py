"""Turns `run`'s arguments into the library's study: a file or a text, settings, and arrays."""

import ctypes
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._library import (
    PD_EXAMPLES,
    call,
    library,
    pd_listener,
    pd_study_array,
    pd_study_source,
    to_bytes,
    to_path,
)
from ._model import Model
from ._plain import plain, plain_key

Base = str | os.PathLike[str] | Mapping[str, Any] | None
DEFAULT_NAME = b"study"


def numbers_of(value: Any, place: str) -> NDArray[np.float64] | None:
    """None unless the value is an array of real numbers. The library refuses NaN."""
    if not hasattr(value, "__array__") and not isinstance(value, list | tuple | range):
        return None
    try:
        array = np.ma.asanyarray(value)
    except ValueError:
        raise InputError(f"{place}: the rows differ in length; give a flat array") from None
    if array.ndim != 1:
        raise InputError(f"{place}: the array has the shape {array.shape}; give one dimension")
    if array.dtype.kind not in "fiu":
        return None
    return np.ascontiguousarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))


def example_text(name: bytes) -> bytes | None:
    text = ctypes.c_char_p()
    call(library.pd_shipped_text, PD_EXAMPLES, name, ctypes.byref(text))
    return text.value


def refuse_arrays(key: str, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, list):
            raise InputError(
                f"{key}.{name}: give one value here, or an array under 'grid' or 'list'"
            )


def looks_like_path(text: str) -> bool:
    return "." in text or "/" in text


class Study:
    """Each key changes only what it names, as the tool's --set does."""

    def __init__(self, base: Base, changes: Mapping[str, Any]) -> None:
        self.settings: list[bytes] = []
        self.arrays: dict[str, NDArray[np.float64]] = {}
        self.path = DEFAULT_NAME
        self.text: bytes | None = b"{}"
        layers = [changes]
        if isinstance(base, Mapping):
            layers.insert(0, base)
        elif base is not None:
            self.path = to_path(base, "the study")
            is_file = os.path.isfile(self.path) or looks_like_path(os.fsdecode(self.path))
            self.text = None if is_file else example_text(self.path)

        model = next((keys["model"] for keys in reversed(layers) if "model" in keys), None)
        if isinstance(model, Mapping):
            model = Model(**model)
        self.spell = (model if isinstance(model, Model) else Model()).name_of
        if any("model" in keys for keys in layers):
            self.set_model(model)
        for keys in layers:
            for key, value in keys.items():
                self.change(str(key), value)

    def change(self, key: str, value: Any) -> None:
        if key == "grid" and isinstance(value, Mapping):
            for name, axis in value.items():
                self.set_axis(f"grid.{self.simple_name(name, key)}", axis)
        elif key == "list":
            self.set_list(value)
        elif key != "model":
            value = plain(value, key, self.spell)
            if key in ("parameters", "initial") and isinstance(value, dict):
                refuse_arrays(key, value)
            self.merge(key, value)

    def replace(self, place: str, value: Any) -> None:
        for key in [key for key in self.arrays if f"{key}.".startswith(f"{place}.")]:
            del self.arrays[key]
        self.settings.append(to_bytes(f"{place}={json.dumps(value, ensure_ascii=False)}", place))

    def merge(self, place: str, value: Any) -> None:
        if not isinstance(value, dict) or any("." in key or "=" in key for key in value):
            self.replace(place, value)
            return
        for key, each in value.items():
            self.merge(f"{place}.{key}", each)

    def simple_name(self, key: object, place: str) -> str:
        name = plain_key(key, place, self.spell)
        if "." in name or "=" in name:
            raise InputError(f"{place}: the model has no {name!r}; give one of its names")
        return name

    def set_file(self, key: str, value: Any) -> None:
        """A path from Python starts at the current folder, and not at the study file's."""
        value = plain(value, key, self.spell)
        if isinstance(value, str) and (key == "list" or looks_like_path(value)):
            value = os.path.expanduser(value)
            value = os.path.abspath(value) if self.text is None else value
        self.replace(key, value)

    def set_model(self, model: Any) -> None:
        if isinstance(model, Model):
            self.replace("model", {})
            self.merge("model", model.keys)
        else:
            self.set_file("model", model)

    def set_axis(self, place: str, axis: Any) -> None:
        if isinstance(axis, Mapping) and axis.keys() == {"values"}:
            axis = axis["values"]
        numbers = numbers_of(axis, place)
        if numbers is not None:
            self.replace(place, "an array")  # which keeps the axis's place among the others
            self.arrays[place] = numbers
            return
        axis = plain(axis, place, self.spell)
        if isinstance(axis, dict) and not axis.keys() >= {"from", "to", "count"}:
            self.merge(place, axis)
        else:
            self.replace(place, {"values": axis} if isinstance(axis, list) else axis)

    def set_list(self, members: Any) -> None:
        if not hasattr(members, "items"):  # which a dict and a pandas DataFrame have
            self.set_file("list", members)
            return
        self.replace("list", {})
        for name, column in members.items():
            place = f"list.{self.simple_name(name, 'list')}"
            numbers = numbers_of(column, place)
            if numbers is None:
                raise InputError(
                    f"{place}: give an array of real numbers, or one value for all members under "
                    "'initial' or 'parameters'"
                )
            if place in self.arrays:
                raise InputError(f"{place}: this is there twice; give it once")
            self.arrays[place] = numbers

    @contextmanager
    def loaded(self, listener: pd_listener) -> Iterator[ctypes.c_void_p]:
        settings = (ctypes.c_char_p * len(self.settings))(*self.settings)
        arrays = (pd_study_array * len(self.arrays))(
            *(
                pd_study_array(to_bytes(key, key), each.ctypes.data, each.size)
                for key, each in self.arrays.items()
            )
        )
        source = pd_study_source(
            self.path, self.text, settings, len(settings), arrays, len(arrays), listener
        )
        study = ctypes.c_void_p()
        call(library.pd_study_create, source, ctypes.byref(study))
        try:
            yield study
        finally:
            library.pd_study_free(study)
