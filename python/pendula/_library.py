"""The part of pendula.h that the package uses, for ctypes. A test compares the two."""

import ctypes
import os
import re
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_uint64,
    c_void_p,
)
from typing import Any

from ._errors import InputError, RunError
from ._files import LIBRARY, nvrtc_folders

PD_OK, PD_BAD_INPUT = 0, 2
PD_WARNING = 1
PD_EXAMPLES = 0
PD_AS_DOUBLE, PD_AS_SHORT, PD_AS_BYTE, PD_AS_INT, PD_AS_TEXT = range(5)

Receiver = CFUNCTYPE(None, c_void_p, c_int, c_char_p)


class pd_error(Structure):
    _fields_ = (("message", c_char * 4096),)


class pd_listener(Structure):
    _fields_ = (("receive", Receiver), ("context", c_void_p))


class pd_study_array(Structure):
    _fields_ = (("key", c_char_p), ("values", c_void_p), ("count", c_size_t))


class pd_study_source(Structure):
    _fields_ = (
        ("path", c_char_p),
        ("text", c_char_p),
        ("settings", POINTER(c_char_p)),
        ("setting_count", c_size_t),
        ("arrays", POINTER(pd_study_array)),
        ("array_count", c_size_t),
        ("listener", pd_listener),
    )


class pd_slow_member(Structure):
    _fields_ = (("number", c_uint64), ("name", c_char * 256), ("time", c_double))


class pd_progress(Structure):
    _fields_ = (
        ("members", c_uint64),
        ("members_done", c_uint64),
        ("fraction", c_double),
        ("seconds", c_double),
        ("resumed", c_double),
        ("saved", c_bool),
        ("seconds_left", c_double),
        ("slow_count", c_uint64),
        ("slow", pd_slow_member * 3),
        ("may_end_sooner", c_bool),
        ("more_wait", c_bool),
        ("drawing", c_char_p),
        ("drawn", c_double),
        ("searching", c_char_p),
    )


OnProgress = CFUNCTYPE(c_bool, c_void_p, POINTER(pd_progress))


class pd_shard(Structure):
    _fields_ = (("index", c_uint), ("count", c_uint))


class pd_run_options(Structure):
    _fields_ = (
        ("folder", c_char_p),
        ("device", c_char_p),
        ("threads", c_uint),
        ("overwrite", c_bool),
        ("listener", pd_listener),
        ("on_progress", OnProgress),
        ("progress_context", c_void_p),
        ("checkpoint_every", c_double),
        ("shard", pd_shard),
        ("team", c_void_p),
    )


class pd_dataset_variable(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("long_name", c_char_p),
        ("units", c_char_p),
        ("scale", c_char_p),
        ("type", c_int),
        ("rank", c_size_t),
        ("dimensions", POINTER(c_char_p)),
        ("lengths", POINTER(c_size_t)),
        ("count", c_size_t),
        ("values", c_void_p),
        ("code_count", c_size_t),
        ("code_names", POINTER(c_char_p)),
    )


class pd_dataset_attribute(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("text", c_char_p),
        ("count", c_size_t),
        ("numbers", POINTER(c_double)),
    )


class pd_dataset(Structure):
    _fields_ = (
        ("variable_count", c_size_t),
        ("attribute_count", c_size_t),
        ("variables", POINTER(pd_dataset_variable)),
        ("attributes", POINTER(pd_dataset_attribute)),
        ("summary", c_char_p),
        ("report", c_char_p),
    )


_OUT, _ERROR = c_void_p, POINTER(pd_error)
_FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result's type, and then the parameters'
    "pd_version": (c_char_p,),
    "pd_add_nvrtc_folder": (None, c_char_p),
    "pd_name_is_allowed": (c_bool, c_char_p),
    "pd_shipped_text": (c_int, c_int, c_char_p, _OUT, _ERROR),
    "pd_study_create": (c_int, POINTER(pd_study_source), _OUT, _ERROR),
    "pd_study_free": (None, c_void_p),
    "pd_run_defaults": (pd_run_options,),
    "pd_run": (c_int, c_void_p, POINTER(pd_run_options), _OUT, _ERROR),
    "pd_integrate": (c_int, c_void_p, POINTER(pd_run_options), _OUT, _ERROR),
    "pd_dataset_open": (c_int, c_char_p, c_bool, _OUT, _ERROR),
    "pd_dataset_free": (None, POINTER(pd_dataset)),
    "pd_result_label": (c_int, c_char_p, c_char_p, c_char_p, _OUT, _ERROR),
    "free": (None, c_void_p),
}


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(LIBRARY))
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    for folder in nvrtc_folders():
        loaded.pd_add_nvrtc_folder(os.fsencode(folder))
    return loaded


library = _load()
__version__: str = library.pd_version().decode()


# The library's messages speak of the tool's options. These patterns put Python's in their place.
_WORDINGS = {
    r"^--set ": "",
    r"(?<= )-o\b": "out=",
    r"(?<= )--(overwrite|partial)\b": r"\1=True",
    r"--device (\w+(?:[:,]\w+)*)": r'device="\1"',
    r"--device\b": "device",
    r"run the study in a folder": "run the study with the pendula command",
}


def message_of(text: bytes) -> str:
    message = text.decode(errors="replace")
    for pattern, wording in _WORDINGS.items():
        message = re.sub(pattern, wording, message)
    return message


def call(function: Any, *arguments: Any) -> None:
    """Calls a function that returns a status, and adds its last argument. The GIL is released."""
    error = pd_error()
    status = function(*arguments, error)
    if status != PD_OK:
        raise (InputError if status == PD_BAD_INPUT else RunError)(message_of(error.message))


def to_bytes(text: str | os.PathLike[str], what: str) -> bytes:
    """C would take a NUL for the text's end."""
    try:
        encoded = os.fsencode(text)
    except (TypeError, UnicodeError):
        raise InputError(f"{what}: give a text or a path, not {text!r}") from None
    if b"\0" in encoded:
        raise InputError(f"{what}: {text!r} holds a NUL character; remove it")
    return encoded


def to_path(path: str | os.PathLike[str], what: str) -> bytes:
    return os.path.expanduser(to_bytes(path, what))
