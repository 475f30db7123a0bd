"""What all kinds of figure share."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Patch
from numpy.typing import NDArray

from .cells import Kind, values_of
from .labels import given_label
from .style import Scale, describe_axis, label_of

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Drawing:
    result: xr.Dataset
    variable: xr.DataArray
    ax: Axes
    scale: Scale
    has_legend: bool

    @property
    def grid(self) -> list[str]:
        """The grid's axes that the variable is over, first axis first."""
        axes = self.result.attrs.get("grid_axes", "").split()
        return [axis for axis in axes if axis in self.variable.dims]

    def add_legend(self, handles: Iterable[Artist], below: bool) -> None:
        handles = list(handles)
        if not handles or not self.has_legend:
            return
        options: dict[str, Any] = {"handles": handles, "fontsize": "small", "frameon": not below}
        if below:  # and below the axis's label, which is some four lines of text down
            options |= {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4}
            options["ncols"] = 3
        for text in self.ax.legend(**options).get_texts():
            text.set_parse_math(False)

    def describe_axis(self, axis: Axis, variable: xr.DataArray, statistic: str = "") -> None:
        describe_axis(axis, variable, label_of(self.result, variable, statistic))

    def describe_value_axis(self, statistic: str = "") -> None:
        if self.scale.is_log(self.variable) and (values_of(self.result, self.variable) > 0).any():
            self.ax.set_yscale("log")
        if self.scale.limits:
            self.ax.set_ylim(self.scale.limits)
        self.describe_axis(self.ax.yaxis, self.variable, statistic)


def patches(kinds: Mapping[int, Kind], found: NDArray[Any]) -> list[Patch]:
    """A legend lists only what occurs."""
    return [
        Patch(facecolor=kind.colour, edgecolor="0.4", linewidth=0.5, label=kind.label)
        for code, kind in kinds.items()
        if (found == code).any()
    ]


def selections(array: xr.DataArray, dimensions: Iterable[Hashable]) -> Iterator[dict[Any, int]]:
    names = list(dimensions)
    for indices in product(*(range(array.sizes[name]) for name in names)):
        yield dict(zip(names, indices, strict=True))


def name_of_selection(result: xr.Dataset, array: xr.DataArray, selection: Mapping[Any, int]) -> str:
    def named(dimension: str, index: int) -> str:
        if dimension not in array.coords:
            return f"{dimension} {index}"
        value = array[dimension].values[index]
        if isinstance(value, str):
            return given_label(result, value) or value
        name = dimension.removeprefix("initial_")
        return f"{given_label(result, name) or name} = {value:.8g}"

    return ", ".join(named(*each) for each in selection.items())


def edges_of(axis: xr.DataArray) -> Array:
    """Of the cells along an ascending axis."""
    is_log = axis.attrs.get("scale") == "log"
    centres = np.log(axis.values) if is_log else axis.values
    if centres.size == 1:
        return np.array(axis.values[0] + np.array([-0.5, 0.5]) * (abs(axis.values[0]) or 1))
    inner = (centres[1:] + centres[:-1]) / 2
    edges = np.array([2 * centres[0] - inner[0], *inner, 2 * centres[-1] - inner[-1]])
    return np.array(np.exp(edges) if is_log else edges)
