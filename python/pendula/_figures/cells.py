"""What each cell of a grid shows: a value, or the reason that it has none."""

import warnings
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .labels import given_label
from .style import EVENT_TIMES, Colour, distinct_colour

OK, TIME_REACHED, CANNOT_FLIP, NO_INITIAL_STATE, FAILED, UNFINISHED = range(6)
FORESTALLED = 6  # by an event of the other kind, in a flip study with exits
UNKNOWN = 7  # since the user has dropped or masked the status
HAS_VALUE = -1

# A cell whose members lack a value for several reasons shows the first of these.
PRECEDENCE = (FORESTALLED, TIME_REACHED, CANNOT_FLIP, UNFINISHED, FAILED, NO_INITIAL_STATE, UNKNOWN)
EVENT_CODES = {"flip_arm": "flip_time", "exit": "escape_time"}
NOT_YET = {"flip_time": "no flip yet", "escape_time": "no escape yet"}
FORESTALLED_BY = {"flip_time": "left by an exit first", "escape_time": "flipped first"}


@dataclass(frozen=True)
class Kind:
    """An entry of a legend."""

    label: str
    colour: Colour


def event_of(name: str) -> str:
    """The time of the event that the variable is about, or else its own name."""
    return EVENT_CODES.get(name, name.removesuffix("_error"))


def reason_kinds(name: str) -> dict[int, Kind]:
    event = event_of(name)
    return {
        TIME_REACHED: Kind(NOT_YET.get(event, "time reached"), "#ffffff"),
        CANNOT_FLIP: Kind("cannot flip", "#b9c7d6"),
        NO_INITIAL_STATE: Kind("no initial state", "#e3d7c3"),
        FAILED: Kind("failed", "#00ffff"),
        UNFINISHED: Kind("unfinished", "#ffb3ff"),
        FORESTALLED: Kind(FORESTALLED_BY.get(event, "no value"), "#b0f0b8"),
        UNKNOWN: Kind("no value", "#eeeeee"),
    }


def code_names(result: xr.Dataset, variable: xr.DataArray) -> list[str]:
    """Exits, arms and contacts may have labels."""
    names: list[str] = variable.attrs.get("flag_meanings", "").split()
    return [given_label(result, name) or name for name in names]


def code_kinds(result: xr.Dataset, variable: xr.DataArray) -> dict[int, Kind]:
    """Empty unless the variable holds codes."""
    names = code_names(result, variable)
    first = 1 if variable.name in EVENT_CODES else 0
    kinds = {
        code: Kind(names[code], distinct_colour(code - first)) for code in range(first, len(names))
    }
    if "not_periodic" in names:
        kinds = {
            0: Kind("unstable", distinct_colour(1)),
            1: Kind("stable", distinct_colour(0)),
            2: Kind("not back at its start", "#ffffff"),
        }
    if variable.name == "status":
        kinds |= {code: kind for code, kind in reason_kinds("").items() if code in kinds}
    return kinds


def values_of(result: xr.Dataset, variable: xr.DataArray) -> xr.DataArray:
    """As doubles, which are not finite where a member has no value. Times count from the start."""
    values = variable.astype(float)
    status = result.get("status", OK)
    if variable.name in EVENT_TIMES:
        values = abs(values - result.attrs.get("start_time", 0))
    elif variable.name in EVENT_CODES:
        values = values.where(values > 0, np.inf).where(status < NO_INITIAL_STATE)
    elif variable.name == "chaotic":
        values = values.where(values < 2)
    elif "not_periodic" in variable.attrs.get("flag_meanings", ""):
        values = values.where(values < 3)
    return values


def reasons_of(result: xr.Dataset, variable: xr.DataArray, values: xr.DataArray) -> xr.DataArray:
    """Why each member would lack a value. One whose status is ok lacks an event's time if the event
    did not come, which in a flip study means that the other kind came first."""
    status = result.get("status", xr.DataArray(UNKNOWN))
    if not set(status.dims) <= set(values.dims):
        status = xr.DataArray(OK)
    status = status.where(status.isin(range(UNFINISHED + 1)), UNKNOWN)
    is_event = event_of(str(variable.name)) in EVENT_TIMES
    has_both_kinds = result.attrs.get("study_type") == "flip-time" and "exits" in result.attrs
    awaits = is_event and not has_both_kinds
    despite_ok = values.copy(data=np.where(np.isinf(values) & awaits, TIME_REACHED, FORESTALLED))
    return despite_ok.where(status == OK, status).transpose(*values.dims)


def commonest(codes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis, ignoring NaN."""
    choices = np.unique(codes[~np.isnan(codes)])
    counts = [(codes == code).sum(axis=-1) for code in choices]
    chosen = np.argmax([np.zeros(codes.shape[:-1]), *counts], axis=0)
    return np.asarray(np.take([np.nan, *choices], chosen))


@dataclass(frozen=True)
class Cells:
    values: xr.DataArray
    reasons: xr.DataArray  # HAS_VALUE where the value is finite
    statistic: str  # a word to put before the variable's label


def cells_of(result: xr.Dataset, variable: xr.DataArray) -> Cells:
    """A cell with several members shows their median, or their commonest code."""
    values = values_of(result, variable)
    reasons = reasons_of(result, variable, values)
    statistic = ""
    if "member" in values.dims:
        merged = xr.full_like(reasons.isel(member=0), FORESTALLED)
        for reason in reversed(PRECEDENCE):
            merged = merged.where(
                ~((reasons == reason) & ~np.isfinite(values)).any("member"), reason
            )
        reasons = merged
        if code_kinds(result, variable):
            values = xr.apply_ufunc(commonest, values, input_core_dims=[["member"]])
            statistic = "commonest "
        else:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of all NaN
                values = values.reduce(np.nanmedian, "member")
            statistic = "median "
    return Cells(values, reasons.where(~np.isfinite(values), HAS_VALUE), statistic)
