"""A variable against a grid's one axis, or its samples against time."""

from itertools import product

import numpy as np
import xarray as xr
from matplotlib.artist import Artist

from .cells import HAS_VALUE, TIME_REACHED, Kind, cells_of, code_kinds, reason_kinds
from .drawing import Drawing, edges_of, name_of_selection, patches, selections
from .style import distinct_colour

MOST_CURVES = 6
MOST_DOTS = 40
WAITING_BEHIND_CURVES = "#fbe9a8"


def draw_sweep(d: Drawing) -> None:
    """Against a grid's one axis. The background is shaded where a cell has no value."""
    cells, axis = cells_of(d.result, d.variable), d.variable[d.grid[0]]
    parts = [each for each in cells.values.dims if each != axis.name]
    handles: list[Artist] = []
    for i, part in enumerate(selections(cells.values, parts)):
        line = d.ax.plot(
            axis,
            cells.values.isel(part),
            color=distinct_colour(i),
            marker="." if axis.size <= MOST_DOTS else "",
            label=name_of_selection(d.result, cells.values, part),
        )
        handles += line if parts else []
    if d.variable.name == "chaotic_fraction":
        errors = d.result["chaotic_fraction_error"]
        d.ax.errorbar(axis, cells.values, errors, fmt="none", color=distinct_colour(0))

    missing = reason_kinds(str(d.variable.name))
    missing[TIME_REACHED] = Kind(missing[TIME_REACHED].label, WAITING_BEHIND_CURVES)
    reasons, edges = cells.reasons.max(parts).values, edges_of(axis)
    for code in np.unique(reasons[reasons != HAS_VALUE]):
        spans = [(edges[i], edges[i + 1] - edges[i]) for i in np.flatnonzero(reasons == code)]
        colour, upright = missing[code].colour, d.ax.get_xaxis_transform()
        d.ax.broken_barh(spans, (0, 1), facecolor=colour, transform=upright, antialiased=False)
    if axis.attrs.get("scale") == "log":
        d.ax.set_xscale("log")
    d.describe_axis(d.ax.xaxis, axis)
    d.describe_value_axis(cells.statistic)
    if kinds := code_kinds(d.result, d.variable):
        d.ax.set_yticks(list(kinds), [kind.label for kind in kinds.values()], parse_math=False)
    d.add_legend(handles + [*patches(missing, reasons)], below=bool(patches(missing, reasons)))


def draw_curves(d: Drawing, x: xr.DataArray, along: str) -> None:
    """Each part of the variable, for up to MOST_CURVES members that are chosen evenly."""
    ensemble = [each for each in (*d.grid, "member") if each in d.variable.dims]
    parts = [each for each in d.variable.dims if each != along and each not in ensemble]
    has_values = (abs(d.variable) < np.inf).any([along, *parts]).transpose(*ensemble).values
    usable = np.argwhere(has_values)
    shown = usable[
        np.linspace(0, len(usable) - 1, min(len(usable), MOST_CURVES)).round().astype(int)
    ]
    lines: list[Artist] = []
    for member, part in product(shown, selections(d.variable, parts)):
        selection = dict(zip(ensemble, member, strict=True)) | part
        lines += d.ax.plot(
            x.isel(selection, missing_dims="ignore"),
            d.variable.isel(selection),
            color=distinct_colour(len(lines)),
            linewidth=1,
            marker="." if d.variable.sizes[along] <= MOST_DOTS else "",
            label=name_of_selection(d.result, d.variable, selection),
        )
    has_spaced_samples = d.result.attrs.get("study_type") in ("lyapunov", "energy")
    if has_spaced_samples and x.name == "time" and (x > 0).all():
        d.ax.set_xscale("log")
    d.describe_axis(d.ax.xaxis, x)
    d.describe_value_axis()
    d.add_legend(lines if len(lines) > 1 else [], below=False)
