"""A variable over two axes of a grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from numpy.typing import NDArray

from .cells import Kind, cells_of, code_kinds, reason_kinds
from .drawing import Array, Drawing, edges_of, patches


def paint(ax: Axes, across: Array, up: Array, values: NDArray[Any], **colours: Any) -> Any:
    """An image draws far faster than a mesh, but needs cells of one size."""
    if all(np.allclose(np.diff(e), e[1] - e[0], rtol=1e-3, atol=0) for e in (across, up)):
        extent = across[0], across[-1], up[0], up[-1]
        colours |= {"aspect": "auto", "interpolation_stage": "rgba"}
        return ax.imshow(values, origin="lower", extent=extent, **colours)
    return ax.pcolormesh(across, up, values, rasterized=True, **colours)


def paint_kinds(ax: Axes, edges: list[Array], kinds: Mapping[int, Kind], codes: Array) -> None:
    colours = [kinds[code].colour if code in kinds else "none" for code in range(max(kinds) + 1)]
    known = np.ma.masked_where(~np.isin(codes, list(kinds)), codes)
    norm = Normalize(-0.5, len(colours) - 0.5)
    paint(ax, edges[0], edges[1], known, cmap=ListedColormap(colours), norm=norm)


def draw_map(d: Drawing, cmap: Any, has_colorbar: bool) -> None:
    cells = cells_of(d.result, d.variable)
    values, reasons = (
        each.transpose(*reversed(d.grid)).values for each in (cells.values, cells.reasons)
    )
    axes = [d.variable[name] for name in d.grid]
    edges = [edges_of(axis) for axis in axes]
    kinds, missing = code_kinds(d.result, d.variable), reason_kinds(str(d.variable.name))
    if kinds:
        paint_kinds(d.ax, edges, kinds, values)
    else:
        norm = d.scale.norm(d.variable, values)
        finite = np.ma.masked_invalid(values)
        low, high = np.array([norm.vmin, norm.vmax], float)
        shown = np.ma.maximum(finite, low) if isinstance(norm, LogNorm) else finite
        image = paint(d.ax, edges[0], edges[1], shown, cmap=cmap, norm=norm)
        if has_colorbar and (finite.count() or d.scale.limits):
            beyond = [np.any(side.filled(False)) for side in (finite < low, finite > high)]
            extend = ("neither", "min", "max", "both")[beyond[0] + 2 * beyond[1]]
            bar = d.ax.figure.colorbar(image, ax=d.ax, extend=extend)
            d.describe_axis(bar.ax.yaxis, d.variable, cells.statistic)
    paint_kinds(d.ax, edges, missing, reasons)

    if axes[0].attrs.get("scale") == "log":
        d.ax.set_xscale("log")
    if axes[1].attrs.get("scale") == "log":
        d.ax.set_yscale("log")
    d.describe_axis(d.ax.xaxis, axes[0])
    d.describe_axis(d.ax.yaxis, axes[1])
    d.add_legend(patches(kinds, values) + patches(missing, reasons), below=True)
