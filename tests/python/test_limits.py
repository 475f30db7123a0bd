"""`picture.limits`: the pixels of figures, against the data."""

import numpy as np
import pendula
import pytest
from matplotlib import colormaps, pyplot

BARE = {"title": "", "caption": False, "legend": False, "dpi": 72}
BLUE = (0x00, 0x72, 0xB2)


def pixels_of(path):
    return (pyplot.imread(path)[..., :3] * 255).round().astype(int)


def panel_of(path):
    """What lies within the first frame, with the bottom row first."""
    pixels = pixels_of(path)
    is_black = (pixels == 0).all(axis=-1)
    rows = np.flatnonzero(is_black.mean(axis=1) > 0.3)
    columns = np.flatnonzero(is_black[rows[0] : rows[-1]].all(axis=0))
    return pixels[rows[0] + 1 : rows[-1], columns[0] + 1 : columns[1]][::-1]


def centres(count, start, end):
    return start + (end - start) * (np.arange(count) + 0.5) / count


def nearest(axis, values):
    return abs(axis[None, :] - values[:, None]).argmin(axis=1)


def starts(grid, limits):
    """A map whose value differs from each cell to its neighbours."""
    return pendula.run(
        study="measure",
        model="double-pendulum",
        grid=grid,
        record={"v": {"final": "sin(1000*initial_q1 + 333*m2)"}},
        time=0.01,
        picture=BARE | {"colormap": "viridis", "limits": limits},
        out="out",
    )


@pytest.mark.parametrize(
    ("q1", "limits", "ends"),
    [
        ({"from": -3, "to": 3}, ["-1/3", "110 deg"], (-1 / 3, np.radians(110))),
        ({"from": -2, "to": 3}, [-0.71, 99], (-0.71, 3)),
        ({"from": -3, "to": 3}, [1 - 1e-9, 1 + 1e-9], (1 - 1e-9, 1 + 1e-9)),
    ],
)
def test_a_cropped_map_shows_each_cell_where_its_axes_say(q1, limits, ends):
    grid = {"q1": q1 | {"count": 24}, "m2": {"from": 0.1, "to": 10, "count": 17, "scale": "log"}}
    result = starts(grid, {"q1": limits, "m2": [0.7, 6], "v": [-0.5, 2]})
    panel, raw = panel_of("out/v.png"), pixels_of("out/v.raw.png")[::-1]
    expected = colormaps["viridis"]((result.v.values + 0.5) / 2.5)[..., :3] * 255
    np.testing.assert_allclose(raw, expected, atol=1)

    columns = nearest(result.q1.values, centres(panel.shape[1], *ends))
    rows = nearest(np.log(result.m2.values), centres(panel.shape[0], np.log(0.7), np.log(6)))
    np.testing.assert_array_equal(panel, raw[np.ix_(rows, columns)])


def test_listed_values_are_cropped_by_whole_cells():
    starts({"q1": [3, 1, 0.5, 2, -1], "m2": [1, 2, 3]}, {"q1": [0, 2], "m2": [2.5, 9]})
    panel, raw = panel_of("out/v.png"), pixels_of("out/v.raw.png")[::-1]
    columns = centres(panel.shape[1], 1, 4).astype(int)
    np.testing.assert_array_equal(panel, np.broadcast_to(raw[2, columns], panel.shape))


def test_a_cropped_map_averages_cells_that_are_finer_than_pixels():
    starts({"q1": {"from": 0, "to": 4, "count": 2560}, "m2": [1, 2]}, {"q1": [1, 3]})
    panel, raw = panel_of("out/v.png"), pixels_of("out/v.raw.png")[::-1]
    assert panel.shape[1] == 320
    np.testing.assert_allclose(panel[0], raw[0, 640:1920].reshape(320, 4, 3).mean(axis=1), atol=1)


@pytest.mark.parametrize("q1", [{"from": -3, "to": 3, "count": 12}, [2.9, -2, 0.2, 2.4, 1.7, -3]])
def test_a_curve_and_its_shading_follow_the_limits(q1):
    limits = {"q1": [1, 4], "flip_time": [0, 12]}
    picture = BARE | {"dpi": 144, "scale": "linear", "limits": limits}
    result = pendula.run("flip-map", grid={"q1": q1, "q2": None}, time=10, picture=picture, out="o")
    panel = panel_of("o/flip_time.png")
    shading = {0: (255, 255, 255), 1: (0xFB, 0xE9, 0xA8), 2: (0xB9, 0xC7, 0xD6)}
    shown = result.isel(q1=result.q1 > 1)
    assert len(set(shown.status.values)) > 1
    for start, time, status in zip(shown.q1, shown.flip_time, shown.status, strict=True):
        column = panel[:, int((start - 1) / 3 * panel.shape[1])]
        assert tuple(column[2]) == shading[int(status)]
        assert status != 0 or tuple(column[int(time / 12 * len(column))]) == BLUE


def test_a_rates_limits_are_in_radians_whatever_the_figure_shows():
    result = pendula.run(
        study="trajectory",
        model="double-pendulum",
        initial={"q1": 1},
        time=2,
        every=0.25,
        keep=["q1", "q1_dot"],
        picture=BARE | {"angle_unit": "deg", "limits": {"q1_dot": [-4, 6], "time": [0.4, 1.6]}},
        out="out",
    )
    panel = panel_of("out/rates.png")
    for rate in result.q1_dot.sel(time=slice(0.4, 1.6)):
        row, column = (rate + 4) / 10 * panel.shape[0], (rate.time - 0.4) / 1.2 * panel.shape[1]
        assert tuple(panel[int(row), int(column)]) == BLUE


def test_a_sections_angle_is_wrapped_about_its_limits():
    result = pendula.run(
        study="poincare",
        model="double-pendulum",
        initial={"q1": 1, "q2": -1},
        section={"surface": "q1"},
        time=10,
        picture=BARE | {"dpi": 144, "limits": {"q2": [0, "2*pi"], "p2": [-9, 9]}},
        out="out",
    )
    panel, points = panel_of("out/section.png"), result.dropna("crossing", subset=["q2"])
    assert (points.q2 < 0).any()
    for angle, momentum in zip(points.q2.values, points.p2.values, strict=True):
        row, column = (momentum + 9) / 18, angle % (2 * np.pi) / (2 * np.pi)
        assert tuple(panel[int(row * panel.shape[0]), int(column * panel.shape[1])]) == BLUE
