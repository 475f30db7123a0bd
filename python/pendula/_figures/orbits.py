"""Periodic orbits: their crossings, paths, branches and manifolds."""

import numpy as np
import xarray as xr
from matplotlib.artist import Artist

from .._errors import InputError
from .distributions import MOST_VECTOR_DOTS
from .drawing import Drawing
from .style import distinct_colour

ORBIT_DIMENSIONS = ("point", "path_phase", "manifold_point", "change", "orbit")
MANIFOLDS = (("unstable manifold", "#c24400"), ("stable manifold", "#005a9c"))
MOST_NAMED_ORBITS = 12


def draw_manifolds(d: Drawing, x: xr.DataArray) -> list[Artist]:
    """Angles are wrapped into the turn about 0, or about pi if the orbits lie there."""

    def shown(values: xr.DataArray) -> xr.DataArray:
        if values.attrs.get("units") != "rad":
            return values
        own = d.result[str(values.name).removeprefix("manifold_")]
        least = 0 if np.cos(own).sum() < 0 else -np.pi
        return (values - least) % (2 * np.pi) + least

    handles: list[Artist] = []
    for code, (label, colour) in enumerate(MANIFOLDS):
        chosen = d.result.manifold_kind == code
        handles += d.ax.plot(
            shown(x)[chosen],
            shown(d.variable)[chosen],
            ".",
            markersize=1,
            color=colour,
            label=label,
            rasterized=x.size > MOST_VECTOR_DOTS,
        )
    return handles


def draw_lines(d: Drawing, x: xr.DataArray, along: str) -> list[Artist]:
    """A line for each orbit, which is dashed where that is unstable."""
    stable = d.result["branch_stable" if along == "point" else "stable"]
    arrays = [each.transpose("orbit", along, ...) for each in xr.broadcast(x, d.variable, stable)]
    handles: list[Artist] = []
    for i, number in enumerate(d.result.orbit.values):
        across, up, codes = (each.values[i] for each in arrays)
        colour = distinct_colour(i)
        d.ax.plot(across, up, "--", color=colour)
        solid = np.where(codes == 1, up, np.nan)
        handles += d.ax.plot(across, solid, color=colour, label=f"orbit {number}")[:1]
    return handles if len(handles) <= MOST_NAMED_ORBITS else []


def draw_orbits(d: Drawing, x: xr.DataArray | None) -> None:
    along = next(each for each in ORBIT_DIMENSIONS if each in d.variable.dims)
    if x is None:
        usual = {
            "point": f"branch_{d.result.attrs.get('followed')}",
            "manifold_point": "manifold_time",
        }
        x = d.result[usual.get(along, along)]
    if not set(x.dims) <= set(d.variable.dims):
        raise InputError(f"x: {x.name} is not over {along} as {d.variable.name} is; choose another")
    handles: list[Artist] = []
    if along == "manifold_point":
        handles = draw_manifolds(d, x)
    elif along in ("point", "path_phase"):
        handles = draw_lines(d, x, along)
    else:
        across, up = xr.broadcast(x, d.variable)
        d.ax.plot(across.values.ravel(), up.values.ravel(), "o", color=distinct_colour(0))
    d.describe_axis(d.ax.xaxis, x)
    d.describe_value_axis()
    d.add_legend(handles, below=False)
