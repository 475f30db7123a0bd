"""Chooses the figure that suits a variable of a result."""

from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ._errors import InputError
from ._figures.cells import code_kinds
from ._figures.curves import draw_curves, draw_sweep
from ._figures.distributions import draw_counts, draw_dots, draw_histogram, draw_values
from ._figures.drawing import Drawing
from ._figures.maps import draw_map
from ._figures.orbits import ORBIT_DIMENSIONS, draw_orbits
from ._figures.style import Scale

NUMBERS = "bfiu"  # NumPy's kinds

# The dimensions of samples and events, each with the variable that holds their times.
TIMES = {
    "time": "time",
    "crossing": "crossing_time",
    "impact": "impact_time",
    "release": "release_time",
}


def main_variables(result: xr.Dataset) -> tuple[str, str | None]:
    """The study's own variable, and what to draw it against."""
    kind = result.attrs.get("study_type", "")
    if kind == "poincare":
        across, up = result.attrs["section_axes"].split()
        return up, across
    if kind == "periodic-orbits":
        across, up = result.attrs["section_axes"].split()
        if "followed" in result.attrs:
            return f"branch_{up}", f"branch_{result.attrs['followed']}"
        prefix = "manifold_" if "manifold_kind" in result else "crossing_"
        return (prefix + up, prefix + across)
    if kind == "measure" and (recorded := result.attrs.get("recorded")):
        return recorded.split()[0], None
    if kind == "basins":
        return "attractor", None
    if kind == "energy":
        return "energy_error_max", None
    names = result.attrs.get("coordinates_of_model" if kind == "trajectory" else "indicators")
    name = names.split()[0] if names else kind.replace("-", "_")
    return name if name in result else str(next(iter(result), name)), None


def find(result: xr.Dataset, name: str) -> xr.DataArray:
    if not isinstance(name, str):
        raise InputError("give a variable's name, as a text; model.name_of gives a symbol's")
    if name not in result.variables or result[name].dtype.kind not in NUMBERS:
        known = ", ".join(str(each) for each in result if result[each].dtype.kind in NUMBERS)
        raise InputError(f"the result has no numbers named {name!r}; choose from {known}")
    return result[name]


def limits_of(given: Any, scale: str | None) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = map(float, given)
        if (0 if scale == "log" else -np.inf) < low < high < np.inf:
            return low, high
    raise InputError(f"range: give (low, high), above 0 on a log scale, and not {given!r}")


def choose_and_draw(d: Drawing, x: xr.DataArray | None, cmap: Any, has_colorbar: bool) -> None:
    if "orbit" in d.result.dims and set(d.variable.dims) & set(ORBIT_DIMENSIONS):
        draw_orbits(d, x)
        return
    along = next((each for each in TIMES if each in d.variable.dims), None)
    if x is None and along:
        x = d.result[TIMES[along] if TIMES[along] in d.result.variables else along]
    if x is not None and along == "time":
        if along not in x.dims or not set(x.dims) <= set(d.variable.dims):
            raise InputError(
                f"x: {x.name} is not over time as {d.variable.name} is; choose another, or one "
                "sample, as in result.isel(time=-1)"
            )
        draw_curves(d, x, along)
    elif x is not None:
        draw_dots(d, x, along)
    elif len(d.grid) >= 2:
        others = [str(each) for each in d.variable.dims if each not in (*d.grid[:2], "member")]
        if others:
            raise InputError(
                f"{d.variable.name} is also over {' and '.join(others)}, so it has several maps; "
                f"choose one, as in result.isel({others[0]}=0)"
            )
        draw_map(d, cmap, has_colorbar)
    elif d.grid:
        draw_sweep(d)
    elif code_kinds(d.result, d.variable):
        draw_counts(d)
    elif "member" in d.variable.dims:
        draw_histogram(d)
    else:
        draw_values(d)


def plot(
    result: xr.Dataset,
    variable: str | None = None,
    *,
    x: str | None = None,
    ax: Axes | None = None,
    cmap: Any = "magma",
    scale: str | None = None,
    range: tuple[float, float] | None = None,
    colorbar: bool = True,
    legend: bool = True,
) -> Axes:
    """Draws a variable, by default the study's own, as the tool would, and returns the axes.

    Two axes of a grid give a map, and one a curve. Samples give curves against time or against the
    variable `x`, and crossings or impacts give dots. Members alone give a histogram. Select from
    the result first, with `sel` or `isel`, to see a part. `scale` is "log" or "linear", and `range`
    is (low, high), of the variable.
    """
    if not isinstance(result, xr.Dataset):
        raise InputError("give the whole Dataset and a variable's name, as in plot(result, 'q1')")
    if scale not in (None, "log", "linear"):
        raise InputError(f"scale: give 'log' or 'linear', not {scale!r}")
    limits = None if range is None else limits_of(range, scale)
    if variable is None:
        variable, usual_x = main_variables(result)
        x = usual_x if x is None else x
    for axis in result.attrs.get("grid_axes", "").split():
        if axis in result.dims and not result.indexes[axis].is_monotonic_increasing:
            result = result.sortby(axis)
    found, against = find(result, variable), None if x is None else find(result, x)
    for dimension, length in found.sizes.items():
        if not length and (dimension == "time" or dimension not in TIMES):
            raise InputError(f"{variable} is empty: nothing is selected along {dimension}")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    choose_and_draw(
        Drawing(result, found, ax, Scale(scale, limits), legend), against, cmap, colorbar
    )
    return ax
