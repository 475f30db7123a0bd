"""The tool's colours, labels and scales, for Matplotlib. docs/pictures.md describes them, and a test
compares maps with the tool's own."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, LogFormatter, MultipleLocator
from numpy.typing import NDArray

from .labels import given_label

Colour = str | tuple[float, float, float]

# Masataka Okabe and Kei Ito's palette, which stays apart for readers who are colour-blind.
DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442")

EVENT_TIMES = ("flip_time", "escape_time")
WIDEST_RATIO_OF_TIMES = 1e4
ERROR_SIZES = ("flip_time_error", "escape_time_error", "energy_error_max", "largest_energy_error")
# The logarithmic indicators, and the least value that their scale shows.
FLOORS = {"sali": 1e-16, "gali": 1e-16, "megno": 1.0}
SYMBOLS = {
    "flip_time": "flip time",
    "escape_time": "escape time",
    "lyapunov": "λ",
    "spectrum": "λ",
    "ftle": "FTLE",
    "sali": "SALI",
    "gali": "GALI",
    "megno": "MEGNO",
}


def numbered_hue(index: int, mean: float, amplitude: float) -> Colour:
    """Successive hues lie a golden angle apart."""
    hue = index * math.pi * (3 - math.sqrt(5))
    red, green, blue = (mean + amplitude * math.cos(hue - c * 2 * math.pi / 3) for c in range(3))
    return int(red) / 255, int(green) / 255, int(blue) / 255


def distinct_colour(index: int) -> Colour:
    if index < len(DISTINCT):
        return DISTINCT[index]
    return numbered_hue(index, 70 + 20 * (index % 4), 65)


def member_colour(index: int) -> Colour:
    mean = 85 + 18 * (index % 3)
    return numbered_hue(index, mean, mean - 5)


def label_of(result: xr.Dataset, variable: xr.DataArray, statistic: str = "") -> str:
    name = str(variable.name)
    name = statistic + (
        given_label(result, name) or SYMBOLS.get(name.removesuffix("_history"), name)
    )
    units = variable.attrs.get("units")
    return f"{name} ({units})" if units else name


def is_logarithmic(variable: xr.DataArray) -> bool:
    name = str(variable.name).removesuffix("_history")
    return name in (*EVENT_TIMES, *FLOORS, *ERROR_SIZES) or variable.attrs.get("scale") == "log"


@dataclass(frozen=True)
class Scale:
    """How the user wants a variable's values laid out. None leaves it to the variable."""

    spacing: str | None
    limits: tuple[float, float] | None

    def is_log(self, variable: xr.DataArray) -> bool:
        if self.spacing:
            return self.spacing == "log"
        return is_logarithmic(variable) and not (self.limits and self.limits[0] <= 0)

    def norm(self, variable: xr.DataArray, values: NDArray[np.float64]) -> Normalize:
        is_log = self.is_log(variable)
        finite = values[np.isfinite(values)]
        shown = finite[finite > 0] if is_log else finite
        least, most = (shown.min(), shown.max()) if shown.size else (1.0, 1.0)
        floor = FLOORS.get(str(variable.name), 0)
        if is_log and variable.name in EVENT_TIMES:
            least = max(least, most / WIDEST_RATIO_OF_TIMES)
        elif is_log and floor and (finite < floor).any():
            least, most = floor, max(most, floor)
        elif not is_log and variable.name in ("lyapunov", "spectrum", "ftle"):
            least, most = min(least, 0), max(most, 0)
        if least == most:
            least, most = sorted((least / 2, most * 2)) if most else (-1, 1)
        return (LogNorm if is_log else Normalize)(*(self.limits or (least, most)))


def multiple_of_pi(angle: float, _position: Any = None) -> str:
    ratio = Fraction(angle / math.pi).limit_denominator(64)
    if ratio == 0:
        return "0"
    sign, size = "−" if ratio < 0 else "", abs(ratio.numerator)
    divisor = f"/{ratio.denominator}" if ratio.denominator > 1 else ""
    return f"{sign}{size if size > 1 else ''}π{divisor}"


def describe_axis(axis: Axis, variable: xr.DataArray, label: str) -> None:
    """Sets the label. An angle gets ticks at multiples of π, unless its range is too narrow."""
    axis.set_label_text(label, parse_math=False)
    low, high = axis.get_view_interval()
    span = abs(high - low)
    if variable.dims == (variable.name,) and variable.size == 1:  # a cell's width means nothing
        axis.set_ticks(variable.values)
    elif axis.get_scale() == "log" and max(low, high) < 100 * min(low, high):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
    elif (
        variable.attrs.get("units") == "rad" and axis.get_scale() == "linear" and span > math.pi / 4
    ):
        axis.set_major_locator(MultipleLocator(math.pi * 2.0 ** math.ceil(math.log2(span / 18))))
        axis.set_major_formatter(FuncFormatter(multiple_of_pi))
