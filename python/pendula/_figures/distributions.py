"""Dots, histograms and counts."""

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.colors import LogNorm

from .cells import code_kinds, code_names, values_of
from .drawing import Drawing, name_of_selection, selections
from .style import distinct_colour, label_of, member_colour

MOST_VECTOR_DOTS = 20_000
HISTOGRAM_BINS = 40


def draw_dots(d: Drawing, x: xr.DataArray, along: str | None) -> None:
    """Crossings and impacts are coloured by member. In a section, angles are wrapped."""
    across, up = xr.broadcast(values_of(d.result, x), values_of(d.result, d.variable))
    if along:
        across, up = across.transpose(..., along), up.transpose(..., along)
    shape = (int(np.prod(up.shape[:-1])), up.shape[-1]) if along else (1, up.size)
    points = [across.values.reshape(shape), up.values.reshape(shape)]
    for i, each in enumerate((x, d.variable)):
        if along == "crossing" and each.attrs.get("units") == "rad" and along in each.dims:
            points[i] = (points[i] + np.pi) % (2 * np.pi) - np.pi
    members, each_has = points[0].shape
    is_overlaid = along is not None and along in x.dims and members > 1
    colours = [member_colour(member) for member in range(members if is_overlaid else 0)]
    is_dense = up.size > MOST_VECTOR_DOTS
    d.ax.scatter(
        points[0],
        points[1],
        s=0.5 if is_dense else 6,
        color=np.repeat(colours, each_has, axis=0) if is_overlaid else distinct_colour(0),
        linewidths=0,
        rasterized=is_dense,
    )
    d.describe_axis(d.ax.xaxis, x)
    d.describe_value_axis()


def draw_histogram(d: Drawing) -> None:
    values = values_of(d.result, d.variable)
    parts = [each for each in values.dims if each != "member"]
    norm = d.scale.norm(d.variable, values.values)
    bins = np.asarray(norm.inverse(np.linspace(0, 1, HISTOGRAM_BINS + 1)))
    handles: list[Artist] = []
    for i, part in enumerate(selections(values, parts)):
        found = values.isel(part).values
        found = found[np.isfinite(found)]
        counts, _ = np.histogram(found if d.scale.limits else found.clip(bins[0], bins[-1]), bins)
        label = name_of_selection(d.result, values, part)
        handles.append(
            d.ax.stairs(counts, bins, fill=not parts, color=distinct_colour(i), label=label)
        )
    if isinstance(norm, LogNorm):
        d.ax.set_xscale("log")
    d.describe_axis(d.ax.xaxis, d.variable)
    lacking = int((~np.isfinite(values)).sum())
    d.ax.set_ylabel("members" + (f" ({lacking} of {values.size} have no value)" if lacking else ""))
    d.add_legend(handles if parts else [], below=False)


def draw_counts(d: Drawing) -> None:
    names = code_names(d.result, d.variable)
    kinds = code_kinds(d.result, d.variable)
    values = d.variable.values
    codes, counts = np.unique(values[np.isfinite(values)].astype(int), return_counts=True)
    colours = [kinds[code].colour if code in kinds else "white" for code in codes]
    d.ax.bar(range(len(codes)), counts, color=colours, edgecolor="0.4", linewidth=0.5)
    d.ax.set_xticks(range(len(codes)), [names[code] for code in codes], parse_math=False)
    d.ax.set_xlabel(label_of(d.result, d.variable), parse_math=False)
    d.ax.set_ylabel("count")


def draw_values(d: Drawing) -> None:
    """Of one member, or of a statistic: a dot for each part."""
    parts = list(selections(d.variable, d.variable.dims))
    d.ax.plot(values_of(d.result, d.variable).values.ravel(), "o", color=distinct_colour(0))
    labels = [name_of_selection(d.result, d.variable, part) for part in parts]
    d.ax.set_xticks(range(len(parts)), labels, parse_math=False)
    d.describe_value_axis()
