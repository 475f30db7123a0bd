"""Attractors and their basins, against closed forms and an integration by NumPy."""

import json
from pathlib import Path

import numpy as np
import pendula
import pytest
import xarray as xr
from equations import flow

FIXED_POINT, PERIODIC, OTHER, NONE = range(4)
TIME_REACHED = 1


def runge_kutta(rates, state, time, steps):
    h = time / steps
    for t in h * np.arange(steps):
        a = rates(t, state)
        b = rates(t + h / 2, state + h / 2 * a)
        c = rates(t + h / 2, state + h / 2 * b)
        state = state + h / 6 * (a + 2 * (b + c) + rates(t + h, state + h * c))
    return state


def entropies(labels, box=5):
    rows, columns = (length // box for length in labels.shape)
    boxes = labels[: rows * box, : columns * box].reshape(rows, box, columns, box)
    shares = np.array([(boxes == label).mean(axis=(1, 3)) for label in np.unique(labels)])
    each = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0)
    return each.mean(), each[each > 0].mean()


def small(example, count, *names, **keys):
    return pendula.run(example, grid={name: {"count": count} for name in names}, **keys)


def test_the_magnetic_pendulum():
    found = small("magnetic-basins", 21, "x", "y")
    magnets = np.exp(2j * np.pi / 3 * np.array([2, 1, 0]))

    def swing(t, state):
        place, velocity = state
        offsets = place[..., None] - magnets
        pull = (offsets * (abs(offsets) ** 2 + 0.09) ** -1.5).sum(-1)
        return np.array([velocity, -place / 4 - velocity / 5 - pull])

    start = (found.x + 1j * found.y).transpose("y", "x").values
    end = runge_kutta(swing, np.array([start, 0 * start]), 60, 6000)[0]
    truth = 1 + abs(end[..., None] - magnets).argmin(-1)
    assert (found.attractor == truth).mean() >= 0.99
    assert list(found.attractor_kind) == [FIXED_POINT] * 3
    rests = (found.attractor_x + 1j * found.attractor_y).values
    np.testing.assert_allclose(swing(0, np.array([rests, 0 * rests])), 0, atol=1e-9)
    assert found.settling_time.max() < 200


def test_a_coordinate_that_is_only_rounding_does_not_stall_the_adaptive_method():
    """On the axis of symmetry, the force in y is the rounding of two that cancel."""
    found = pendula.run(
        study="trajectory",
        model="magnetic-pendulum",
        grid={"x": {"from": -4, "to": 4, "count": 21}},
        time=500,
        samples=2,
        integrator={"method": "adaptive"},
    )
    assert (found.status == 0).all()


def test_a_motion_that_is_only_rounding_does_not_stall_the_adaptive_method():
    """At the centre, the magnets' forces cancel but for their rounding."""
    found = pendula.run(
        study="trajectory",
        model="magnetic-pendulum",
        grid={"d": {"from": 0.1, "to": 1, "count": 256}},
        time=100,
        samples=2,
        integrator={"method": "adaptive"},
    )
    assert found.mean_step.min() > 0.003


def test_wells_that_move_need_no_new_kernels(tool, monkeypatch):
    monkeypatch.setenv("PENDULA_CACHE_DIR", str(Path("cache").resolve()))
    Path("wells.yaml").write_text("""
        study: basins
        model: {coordinates: [x], parameters: {a: 1}, forces: {x: -x_dot},
                lagrangian: x_dot^2/2 - (x^2 - a)^2}
        grid: {x: {from: -2, to: 2, count: 4}}
        time: 100
        picture: none
        """)
    said = [tool("run", "wells.yaml", "--set", f"parameters.a={a}", "-o", a) for a in [1, 2]]
    assert ["newly built" in text for text in said] == [True, False]


def test_stopping_in_a_well_changes_no_label():
    """With a recorded quantity, members run until they are at rest."""
    model = {
        "coordinates": ["x", "a"],
        "angles": ["a"],
        "lagrangian": "x_dot^2/2 + (2 + x^2)*a_dot^2/9 - 5*(x^2 - 1)^2 - x*sin(a) + cos(2*a)",
        "forces": {"x": "-x_dot/4", "a": "-a_dot/20"},
    }
    grid = {"x": {"from": -2, "to": 2, "count": 40}, "a_dot": {"from": -9, "to": 9, "count": 40}}
    early = pendula.run(study="basins", model=model, grid=grid, time=2000)
    late = pendula.run(study="basins", model=model, grid=grid, time=2000, record={"end": "x"})
    assert early.sizes["basin"] == 4
    np.testing.assert_array_equal(early.attractor, late.attractor)
    np.testing.assert_allclose(early.attractor_x, late.attractor_x, atol=1e-8)
    assert early.settling_time.median() < late.settling_time.median() / 2


def duffing(t, y):
    return np.array([y[1], y[0] - y[0] * y[0] * y[0] - 0.15 * y[1] + 0.128 * np.sin(1.106 * t)])


def driven(t, y):
    return np.array([y[1], -np.sin(y[0]) - 0.2 * y[1] + 1.66 * np.cos(t)])


@pytest.mark.parametrize(
    ("example", "name", "rates", "period", "multiples"),
    [
        ("duffing-basins", "x", duffing, 2 * np.pi / 1.106, [1, 1, 1, 1]),
        ("driven-basins", "theta", driven, 2 * np.pi, [1, 2, 2]),
    ],
)
def test_coexisting_cycles_and_their_entropy(example, name, rates, period, multiples):
    found = small(example, 40, name, f"{name}_dot")
    np.testing.assert_allclose(found.attractor_period, period * np.array(multiples))

    def apart(a, b):
        return np.hypot(np.sin((a[0] - b[0]) / 2), a[1] - b[1])

    starts = np.array(np.meshgrid(found[name], found[f"{name}_dot"]))
    ends = runge_kutta(rates, starts, 25 * period, 25 * 600)
    ends = runge_kutta(rates, ends, 55 * period, 55 * 100)
    truth = np.zeros(ends.shape[1:])
    for label, multiple in enumerate(multiples, 1):
        state = [found[f"attractor_{prefix}{name}"][label - 1].item() for prefix in ("", "p_")]
        assert apart(flow(rates, state, multiple * period), state) < 1e-6
        for turn in range(1, multiple + 1):
            truth[apart(ends, flow(rates, state, turn * period)) < 0.02] = label
    assert (truth > 0).mean() > 0.99
    assert (found.attractor == truth).mean() > 0.95
    own = [found.basin_entropy, found.boundary_entropy]
    np.testing.assert_allclose(own, entropies(truth), atol=0.02)
    np.testing.assert_allclose(own, entropies(found.attractor.values), atol=1e-12)
    shares = [(found.attractor == label).mean() for label in found.basin.values]
    np.testing.assert_allclose(found.basin_fraction, shares)


# In polar coordinates r' = r (mu + r^2 - r^4), and the angle turns at the rate 2.
RINGS = {
    "variables": ["x", "y"],
    "parameters": {"mu": -0.16},
    "let": {"growth": "mu + (x^2 + y^2) - (x^2 + y^2)^2"},
    "equations": {"x": "growth*x - 2*y", "y": "growth*y + 2*x"},
}
PLANE = {name: {"from": -1, "to": 1, "count": 40} for name in "xy"}


def test_a_limit_cycle_around_a_fixed_point():
    found = pendula.run(study="basins", model=RINGS, grid=PLANE, time=500)
    assert list(found.attractor_kind) == [FIXED_POINT, PERIODIC]
    assert found.attractor_period[1].item() == pytest.approx(np.pi, abs=1e-8)
    np.testing.assert_allclose(found.attractor_x**2 + found.attractor_y**2, [0, 0.8], atol=1e-8)
    assert (found.attractor == 1 + (found.x**2 + found.y**2 > 0.2)).all()


def test_attractors_keep_their_labels_along_a_parameter():
    grid = {
        "mu": {"values": [-0.4, -0.21, -0.09, 0.1, 0.5]},
        "x": {"from": 0, "to": 1, "count": 50},
    }
    found = pendula.run(study="basins", model=RINGS, grid=grid, time=1000)
    inside = [1, np.sqrt(0.3), np.sqrt(0.1), 0, 0]
    np.testing.assert_allclose(found.basin_fraction_along[:, 0], inside, atol=0.011)
    np.testing.assert_allclose(found.basin_fraction_along.sum("basin"), 1)
    assert list(found.attractor_kind_along[:, 1]) == [NONE] + [PERIODIC] * 4


def test_a_member_that_has_not_settled_or_is_on_a_saddle_has_no_attractor():
    with pytest.warns(pendula.PendulaWarning, match="no member reached"):
        hasty = pendula.run(study="basins", model=RINGS, grid=PLANE, time=3)
    assert (hasty.status == TIME_REACHED).all()
    assert not hasty.attractor.any()
    keys = {"study": "basins", "model": RINGS, "time": 500, "list": [{"x": 0}, {"x": 0.5}]}
    assert list(pendula.run(**keys, parameters={"mu": 0.1}).attractor) == [0, 1]


@pytest.mark.filterwarnings("ignore:no member reached")
def test_slow_decay_does_not_pass_for_a_torus():
    model = {"coordinates": ["x"], "lagrangian": "x_dot^2/2 - x^2/2"}
    model["forces"] = {"x": "cos(sqrt(7)*t) - 1e-5*x_dot"}
    found = pendula.run(
        study="basins", model=model, section={"period": "2*pi/sqrt(7)"}, initial={"x": 1}, time=300
    )
    assert found.attractor == 0


def test_a_member_at_the_origin_and_variables_in_unlike_units():
    model = {
        "variables": ["x", "P"],
        "parameters": {"r": 1, "P0": 0},
        "equations": {"x": "r*x - x^3", "P": "P0 - P"},
    }
    keys = {"study": "basins", "model": model, "grid": {"x": {"values": [0, -2, -1, 2]}}}
    assert list(pendula.run(**keys, time=200).attractor) == [0, 1, 1, 2]
    assert list(pendula.run(**keys, time=200, parameters={"r": -1}).attractor) == [1] * 4
    assert list(pendula.run(**keys, time=200, parameters={"P0": 1e5}).attractor) == [0, 1, 1, 2]


def test_dry_friction_is_damping():
    model = {"coordinates": ["x"], "lagrangian": "(x_dot^2 - x^2)/2"}
    model["forces"] = {"x": "-0.15*sign(x_dot)"}
    found = pendula.run(study="basins", model=model, list=[{"x": 1}, {"x": 0.95}], time=200)
    np.testing.assert_allclose(found.attractor_x, [-0.1, -0.05], atol=1e-5)


def test_a_chaotic_attractor_beside_two_fixed_points():
    """Lorenz's system has all three for rho from 24.06 to 24.74."""
    centre = np.sqrt(8 / 3 * 23.4)
    near = [{"x": sign * centre, "y": sign * (centre + 0.05), "z": 23.4} for sign in (-1, 1)]
    far = [{"x": x, "y": 1, "z": 1} for x in np.linspace(2, 4, 30)]
    found = pendula.run(
        study="basins", model="lorenz", parameters={"rho": 24.4}, list=near + far, time=2000
    )
    assert list(found.attractor_kind) == [FIXED_POINT, FIXED_POINT, OTHER]
    np.testing.assert_allclose(found.attractor_x[:2], [-centre, centre], atol=1e-6)
    assert list(found.attractor) == [1, 2] + [3] * 30


def test_labels_do_not_depend_on_the_device_or_the_shards(tool):
    Path("wells.yaml").write_text(tool("examples", "duffing-basins").replace("500", "70"))
    tool("run", "wells.yaml", "-o", "whole", "--device", "cpu")
    for shard in "1/2", "0/2":
        tool("run", "wells.yaml", "-o", "parts", "--shard", shard, "--device", "opencl")
    tool("merge", "parts")
    with xr.open_dataset("whole/result.nc") as whole, xr.open_dataset("parts/result.nc") as parts:
        xr.testing.assert_equal(whole, parts)
    assert len(json.loads(Path("whole/summary.json").read_text())["attractors"]) == 4
    assert Path("whole/basins.png").exists()


def test_a_map_of_exits_gets_the_entropies_and_an_exponent():
    """The boundary is the line y = x/2, whose exponent is 1."""
    model = {"variables": ["x", "y"], "equations": {"x": "0", "y": "y - x/2"}}
    found = pendula.run(
        study="escape-time",
        model=model,
        grid={name: {"from": -1, "to": 1, "count": 256} for name in "xy"},
        exits={"up": "y > 2", "down": "y < -2"},
        time=20,
        box=8,
        out="line",
    )
    truth = entropies((found.y > found.x / 2).values, 8)
    np.testing.assert_allclose([found.basin_entropy, found.boundary_entropy], truth, atol=1e-12)
    summary = json.loads(Path("line/summary.json").read_text())
    assert summary["basin_uncertainty_exponent"] == pytest.approx(1, abs=0.03)


@pytest.mark.filterwarnings("ignore:no member reached")
def test_a_period_that_is_not_the_drives_gets_a_warning():
    with pytest.warns(pendula.PendulaWarning, match="do not seem to repeat"):
        small("duffing-basins", 2, "x", "x_dot", section={"period": 5}, time=10)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "double-pendulum"}, "no damping"),
        ({"model": {"variables": ["x", "y"], "equations": {"x": "-y", "y": "x"}}}, "no damping"),
        ({"model": "duffing"}, "drive's period"),
        ({"section": {"period": 1}}, "need no section"),
        ({"time": -1}, "forwards"),
        ({"settle": 0.5}, "at most 0.01"),
        ({"box": 1}, "box"),
        ({"grid": {"rho": {"from": 1, "to": 2, "count": 1025}}}, "at most 1024"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(pendula.InputError, match=message):
        pendula.run(**({"study": "basins", "model": "lorenz", "time": 1} | changes))
