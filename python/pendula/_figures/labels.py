"""The labels of a result's model and of its study's `picture`, which the library looks up."""

import ctypes
import re

import xarray as xr

from .._library import call, library, to_bytes

# By type of study: what a variable's name may have around that of its quantity.
AFFIXES = {
    "periodic-orbits": "^(branch|change|crossing|manifold|path)_",
    "poincare": "^crossing_",
    "lyapunov": "_history$",
}


def given_label(result: xr.Dataset, name: str) -> str:
    """Empty if the name has none, or the Dataset has lost its attributes."""
    if not {"study", "model"} <= result.attrs.keys():
        return ""
    texts = [to_bytes(result.attrs[key], key) for key in ("study", "model")]
    found = ctypes.c_char_p()
    call(library.pd_result_label, *texts, to_bytes(name, "name"), ctypes.byref(found))
    label = (found.value or b"").decode(errors="replace")
    library.free(found)
    plain = re.sub(AFFIXES.get(result.attrs.get("study_type", ""), ""), "", name)
    return label or ("" if plain == name else given_label(result, plain))
