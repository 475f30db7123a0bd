"""`run` and `open`."""

import ctypes
import os
from numbers import Integral, Real
from typing import Any

import xarray as xr

from ._dataset import Owner, to_xarray
from ._errors import InputError
from ._library import call, library, pd_listener, pd_run_options, to_bytes, to_path
from ._study import Base, Study
from ._watch import Watch

MOST_THREADS = 1 << 16


def read_folder(folder: bytes, partial: bool, owner: Owner) -> None:
    call(library.pd_dataset_open, folder, partial, ctypes.byref(owner.pointer))


def run_in_folder(study: ctypes.c_void_p, options: pd_run_options, owner: Owner) -> None:
    report = ctypes.c_void_p()
    call(library.pd_run, study, options, ctypes.byref(report))
    library.free(report)
    read_folder(options.folder, False, owner)


def run(
    base: Base = None,
    /,
    *,
    out: str | os.PathLike[str] | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    checkpoint_every: float = 30,
    progress: bool = True,
    **keys: Any,
) -> xr.Dataset:
    """Runs a study, and returns the variables of its result.nc.

    `base` is a study file, the name of a shipped example, or a dict. `keys` are a study's keys, and
    change only what they name. An axis of `grid`, or a column of `list`, may be an array.

    Without `out`, nothing is written. With that folder, the run saves its work every
    `checkpoint_every` seconds, resumes it, and draws its figures. `overwrite` replaces another
    study there. `device` and `threads` are as for the tool. `progress=False` hides the bar.
    """
    if threads is not None and not (isinstance(threads, Integral) and 0 < threads <= MOST_THREADS):
        raise InputError(f"threads: give a whole number from 1 to {MOST_THREADS}, not {threads!r}")
    if not isinstance(checkpoint_every, Real):
        raise InputError(f"checkpoint_every: give a number of seconds, not {checkpoint_every!r}")
    if overwrite not in (True, False):
        raise InputError(f"overwrite: give True or False, not {overwrite!r}")
    study, owner = Study(base, keys), Owner()
    options = library.pd_run_defaults()
    options.folder = None if out is None else to_path(out, "out")
    options.device = to_bytes(device, "device")
    options.threads = threads or 0
    options.overwrite = overwrite
    options.checkpoint_every = checkpoint_every
    if options.folder == b"":
        raise InputError("out: the folder's name is empty; give one, or None")

    def work(listener: pd_listener, on_progress: Any) -> None:
        options.listener, options.on_progress = listener, on_progress
        with study.loaded(listener) as loaded:
            if out is None:
                call(library.pd_integrate, loaded, options, ctypes.byref(owner.pointer))
            else:
                run_in_folder(loaded, options, owner)

    Watch().run(work, shows_bar=progress, saves=out is not None)
    return to_xarray(owner)


def open(folder: str | os.PathLike[str], *, partial: bool = False) -> xr.Dataset:
    """Reads a folder's whole result, and verifies its checksums. With `partial`, an unfinished run
    gives the members that it has saved."""
    path, owner = to_path(folder, "the folder"), Owner()
    if os.path.basename(path) == b"result.nc":
        path = os.path.dirname(path) or b"."
    Watch().run(lambda *_: read_folder(path, partial, owner), shows_bar=False, saves=False)
    return to_xarray(owner)
