"""Reduces Python's values to what a study file can hold: dicts, lists, texts, numbers and None."""

import math
import os
import sys
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._errors import InputError

# Gives the text of a SymPy expression, or of a key.
Speller = Callable[[Any], str]


def is_symbolic(value: object) -> bool:
    """Nothing can be SymPy's unless that has been imported, which takes a while."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic) and not is_matrix(value)


def plain_key(key: object, place: str, spell: Speller) -> str:
    if not isinstance(key, str) and not is_symbolic(key):
        raise InputError(f"{place}: the key {key!r} should be a text or a symbol")
    return spell(key)


def is_matrix(value: object) -> bool:
    return getattr(value, "is_Matrix", False) is True


def plain(value: Any, place: str, spell: Speller) -> Any:
    """`place` is the dotted key, for messages."""
    if value is None or isinstance(value, str | bool):
        return value
    if is_symbolic(value):
        return spell(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        if not math.isfinite(value):
            raise InputError(f"{place}: {float(value)} is no finite number; give one")
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        named = {plain_key(key, place, spell): each for key, each in value.items()}
        if len(named) < len(value):
            raise InputError(f"{place}: two keys have the same name; give each once")
        return {key: plain(each, f"{place}.{key}", spell) for key, each in named.items()}
    if isinstance(value, list | tuple | range) or is_matrix(value):
        return [plain(each, f"{place}[{i}]", spell) for i, each in enumerate(value)]
    if hasattr(value, "__array__") and not isinstance(value, np.longdouble | np.complexfloating):
        return plain(np.ma.asanyarray(value).tolist(), place, spell)
    raise InputError(f"{place}: cannot use a {type(value).__name__}; give a number or a formula")
