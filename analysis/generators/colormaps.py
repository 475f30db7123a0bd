"""Write the table of colour maps: python colormaps.py > ../drawing/colormap_table.c"""

import matplotlib
import numpy as np
from numpy.typing import NDArray

PUBLISHED = ["magma", "inferno", "plasma", "viridis", "cividis"]
LENGTH = 256
PER_LINE = 8

HEADING = """\
/* Written by analysis/generators/colormaps.py.
 *
 * magma, inferno, plasma and viridis are by Nathaniel J. Smith, Stefan van der Walt and Eric Firing
 * (CC0), and cividis is by Jamie R. Nunez, Christopher R. Anderton and Ryan S. Renslow. The figures
 * are those that Matplotlib distributes. */
#include "analysis/drawing/colour.h"

// clang-format off
const pd_colormap pd_colormaps[PD_COLORMAP_COUNT] = {"""


def gray() -> NDArray[np.float64]:
    """Even steps of CIE lightness, ending short of the white that marks a cell without a value."""
    lightness = np.linspace(8, 88, LENGTH)
    luminance = ((lightness + 16) / 116) ** 3
    encoded = 1.055 * luminance ** (1 / 2.4) - 0.055
    return np.column_stack([encoded] * 3)


def print_colormap(name: str, colours: NDArray[np.float64]) -> None:
    codes = [f"0x{r:02x}{g:02x}{b:02x}," for r, g, b in np.rint(255 * colours).astype(int)]
    print(f'    {{"{name}", {{')
    for first in range(0, LENGTH, PER_LINE):
        print("        " + " ".join(codes[first : first + PER_LINE]))
    print("    }},")


def main() -> None:
    print(HEADING)
    for name in PUBLISHED:
        print_colormap(name, matplotlib.colormaps[name](np.arange(LENGTH))[:, :3])
    print_colormap("gray", gray())
    print("};\n// clang-format on")


if __name__ == "__main__":
    main()
