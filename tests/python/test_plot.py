"""`plot`, against the tool's own pictures."""

import re
from pathlib import Path

import numpy as np
import pendula
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

SIDE = 24
ANGLES = {"q1": {"count": SIDE}, "q2": {"count": SIDE}}
PLANE = {"q2": {"count": SIDE}, "p2": {"count": SIDE}}
MASSES = {"count": 3, "m2": {"from": 1, "to": 2}}


def colours_of_cells(result, variable):
    """Draws the map at 10 pixels a cell, and reads the middle of each."""
    figure = Figure((SIDE, SIDE), dpi=10)
    ax = figure.add_axes((0, 0, 1, 1), frameon=False)
    pendula.plot(result, variable, ax=ax, colorbar=False, legend=False)
    figure.savefig("ours.png")
    return pyplot.imread("ours.png")[5::10, 5::10, :3]


@pytest.mark.filterwarnings("ignore::pendula.PendulaWarning")
@pytest.mark.parametrize(
    ("example", "keys", "variable"),
    [
        ("flip-map", {"grid": ANGLES, "time": 10}, "flip_time"),
        ("flip-map", {"grid": ANGLES, "time": 10, "random": MASSES}, "flip_time"),
        ("flip-map", {"grid": ANGLES, "time": -5, "start_time": 2}, "flip_time"),
        ("flip-map", {"grid": ANGLES, "time": 5, "integrator": {"step": 0.15}}, "flip_time"),
        ("flip-map", {"grid": ANGLES, "time": 5, "exits": {"fast": "q1_dot > 5"}}, "flip_time"),
        ("flip-map", {"grid": ANGLES, "time": 5, "exits": {"fast": "q1_dot > 5"}}, "exit"),
        (
            "mass-sweep",
            {"grid": {"q1": {"count": SIDE}, "q2": None, "m2": {"count": SIDE}}},
            "flip_time",
        ),
        ("henon-heiles-basins", {"grid": PLANE, "time": 20}, "exit"),
        ("henon-heiles-sali", {"grid": PLANE, "time": 50}, "sali"),
        ("henon-heiles-sali", {"grid": PLANE, "time": 50}, "lyapunov"),
    ],
)
def test_a_map_has_the_tools_colours(example, keys, variable):
    result = pendula.run(example, out="out", animation="none", **keys)
    expected = pyplot.imread(f"out/{variable}.raw.png")[..., :3]
    assert len(np.unique(expected.reshape(-1, 3), axis=0)) >= 3
    # Matplotlib rounds a colour down, where the tool rounds to the nearest.
    np.testing.assert_allclose(colours_of_cells(result, variable), expected, atol=1.01 / 255)


def test_a_map_has_labels_and_a_legend_of_what_occurs():
    ax = pendula.plot(pendula.run("flip-map", grid=ANGLES, time=10))
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("θ₁ (rad)", "θ₂ (rad)")
    assert ax.figure.axes[1].get_ylabel() == "flip time (s)"
    assert {"−π", "0", "π/2"} <= {each.get_text() for each in ax.get_xticklabels()}
    assert [each.get_text() for each in ax.get_legend().texts] == ["no flip yet", "cannot flip"]


def test_labels_are_the_models_and_the_studys():
    labels = {"q2": "$β$", "flip_time": "T", "fast": "too fast"}
    keys = {"grid": ANGLES, "time": 5, "exits": {"fast": "q1_dot > 5"}}
    flips = pendula.run("flip-map", picture={"labels": labels}, **keys)
    ax = pendula.plot(flips)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("θ₁ (rad)", "$β$ (rad)")
    assert not ax.yaxis.label.get_parse_math()
    assert ax.figure.axes[1].get_ylabel() == "T (s)"
    assert pendula.plot(flips, "exit").get_legend().texts[0].get_text() == "too fast"
    del flips.attrs["model"]
    assert pendula.plot(flips).get_xlabel() == "q1 (rad)"

    model = pendula.Model(coordinates=["x"], hamiltonian="p_x^2 + x^2", labels={"x": "ξ"})
    keys = {"grid": {"x": [1, 2]}, "record": {"change_x": "x - initial_x"}, "time": 1}
    swings = pendula.run(study="trajectory", model=model, **keys)
    ax = pendula.plot(swings, "x_dot")
    assert ax.get_ylabel() == "dξ/dt"
    assert [each.get_text() for each in ax.get_legend().texts] == ["ξ = 1", "ξ = 2"]
    assert pendula.plot(swings, "change_x").get_ylabel() == "change_x"
    pyplot.close("all")


def test_an_unordered_axis_is_drawn_at_its_true_positions():
    result = pendula.run("flip-map", grid={"q1": [3, 2.5, 2.8], "q2": None}, time=10)
    line = pendula.plot(result).lines[0]
    assert list(line.get_xdata()) == [2.5, 2.8, 3]
    assert list(line.get_ydata()) == list(result.flip_time.values[[1, 2, 0]])


@pytest.mark.parametrize(
    ("example", "keys"),
    [
        ("triple-pendulum-wall", {"every": 0.25}),
        ("energy", {"time": 4, "random": {"count": 3}, "integrators": {"tao-4": None}}),
        ("lyapunov-spectrum", {"time": 5, "samples": 7}),
        ("poincare", {"time": 10, "grid": {"q2": {"count": 3}, "p2": {"count": 2}}}),
        ("chaotic-fraction", {"time": 9, "grid": {"energy": {"count": 3}}, "random": {"count": 9}}),
    ],
)
def test_every_variable_can_be_drawn(example, keys):
    result = pendula.run(example, **keys)
    for name in [None, *(name for name, each in result.items() if each.dtype.kind in "fi")]:
        ax = pendula.plot(result, name, ax=Figure(dpi=20).add_subplot())
        assert ax.has_data() and (ax.get_xlabel() or ax.get_ylabel()), name


def test_what_cannot_be_drawn_is_named():
    result = pendula.run("mass-sweep", grid=ANGLES | {"m2": [1, 2]}, time=1)
    for name, message in ("flip_time", "result.isel(m2=0)"), ("flip", "choose from flip_time"):
        with pytest.raises(pendula.InputError, match=re.escape(message)):
            pendula.plot(result, name)


def test_dots_and_curves_both_count_times_from_the_start():
    result = pendula.run("flip-map", grid={"q1": [2.9, 3], "q2": None}, time=10, start_time=100)
    elapsed = result.flip_time.values - 100
    assert list(pendula.plot(result).lines[0].get_ydata()) == list(elapsed)
    assert list(pendula.plot(result, x="q1").collections[0].get_offsets()[:, 1]) == list(elapsed)


@pytest.mark.parametrize(
    "change",
    [
        lambda flips: flips[["flip_time"]],
        lambda flips: flips.where(flips.flip_time < 5),
        lambda flips: flips.isel(q2=0).where(flips.q1 > 2.9),
    ],
)
def test_no_reason_is_made_up_for_a_cell_without_a_status(change):
    ax = pendula.plot(change(pendula.run("flip-map", grid=ANGLES, time=10)))
    assert [each.get_text() for each in ax.get_legend().texts] == ["no value"]


def test_parts_of_results_and_the_users_variables_are_drawn():
    flips = pendula.run("flip-map", grid=ANGLES, time=10)
    assert list(pendula.plot(flips.isel(q2=[3])).get_yticks()) == [flips.q2[3]]
    assert len(pendula.plot(flips.sel(q1=slice(0, 1), q2=slice(0, 1))).figure.axes) == 1
    assert pendula.plot(flips, range=np.array([1, 2])).images[0].get_clim() == (1, 2)
    assert pendula.plot(flips.assign(soon=flips.flip_time < 2), "soon").has_data()
    assert pendula.plot(flips[["flip_arm", "status"]]).has_data()
    draws = pendula.run("flip-map", grid=None, random=MASSES | {"count": 9}, time=1)
    bars = pendula.plot(draws.where(draws.member < 4), "status").patches
    assert [bar.get_height() for bar in bars] == [4]


def test_wrong_arguments_are_named():
    result = pendula.run(study="trajectory", model="double-pendulum", time=1, list={"q1": [1, 2]})
    for part, keys, message in [
        (result, {"range": 5}, "range: give"),
        (result, {"range": (None, 5)}, "range: give"),
        (result, {"variable": ["q1", "q2"]}, "give a variable's name"),
        (result, {"x": "initial_q1"}, "initial_q1 is not over time"),
        (result.isel(member=[]), {}, "q1 is empty"),
    ]:
        with pytest.raises(pendula.InputError, match=message):
            pendula.plot(part, **keys)


def test_the_manuals_examples_run(script):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    script(re.sub(r"\b(512|100_000)\b", "16", "\n".join(blocks)), MPLBACKEND="agg")
    assert Path("figure.pdf").stat().st_size > 1000
