"""Periodic orbits, their branches and their manifolds, against closed forms and SciPy."""

import csv
import io

import numpy as np
import pendula
import pytest
import xarray as xr
from equations import double_pendulum, flow, flow_jacobian, henon_heiles, solve, with_rates
from scipy.special import ellipk

STATE = ["q1", "q2", "p1", "p2"]
CONVERGED, SHORTER_PERIOD = 0, 3
FOLD, BRANCH_POINT, PERIOD_DOUBLING = 0, 1, 2


def states(found, prefix=""):
    return np.transpose([found[prefix + name] for name in STATE])


@pytest.fixture(scope="module")
def star():
    return pendula.run("henon-heiles-orbits")


@pytest.fixture(scope="module")
def modes():
    return pendula.run("normal-modes")


@pytest.fixture(scope="module")
def saddle():
    return pendula.run("saddle-manifolds", manifolds={"time": 5, "points": 40})


def test_henon_heiles_orbits_close_and_have_scipys_multipliers(star):
    # Of Churchill, Pecelli and Rod's eight, the straight one along q1 = 0 never crosses.
    assert star.sizes["orbit"] == 7
    assert sorted(star.stable) == [0] * 3 + [1] * 4
    np.testing.assert_allclose(star.energy, 1 / 8, atol=1e-13)
    multipliers = star.multiplier_real + 1j * star.multiplier_imag
    for start, period, own in zip(states(star), star.period.values, multipliers, strict=True):
        np.testing.assert_allclose(flow(henon_heiles, start, period), start, rtol=0, atol=1e-10)
        monodromy = flow_jacobian(henon_heiles, start, period)
        np.testing.assert_allclose(np.poly(own), np.poly(monodromy), atol=1e-8)


def test_every_guess_is_accounted_for(star):
    converged = star.guess_outcome == CONVERGED
    assert 0 < converged.sum() < converged.size
    assert ((star.guess_orbit > 0) == converged).all()
    assert set(np.unique(star.guess_orbit)) == {0, *star.orbit.values}


def test_an_orbit_of_fewer_returns_is_not_listed_again(star):
    start = {name: star[name][0].item() for name in ("q2", "p2")}
    with pytest.warns(pendula.PendulaWarning, match="needs all the 'returns'"):
        twice = pendula.run("henon-heiles-orbits", grid=None, initial=start, returns=2)
    assert twice.guess_outcome == SHORTER_PERIOD
    assert not twice.sizes.get("orbit")


def test_normal_modes_start_at_the_linear_periods(modes):
    linear = 2 * np.pi / np.sqrt(9.81 * (2 + np.array([1, -1]) * np.sqrt(2)))
    np.testing.assert_allclose(np.sort(modes.period), linear, rtol=1e-3)
    assert modes.stable.all()


def test_normal_modes_lose_stability_where_scipys_multipliers_meet_at_1(modes):
    for number in modes.orbit.values:
        changes = modes.isel(change=(modes.change_orbit == number).values)
        assert changes.change_kind[0] == BRANCH_POINT
        start, period = with_rates(*states(changes, "change_")[0]), changes.change_period[0].item()
        np.testing.assert_allclose(flow(double_pendulum, start, period), start, atol=1e-9)
        assert np.trace(flow_jacobian(double_pendulum, start, period)) == pytest.approx(4, abs=1e-4)
        branch = modes.sel(orbit=number)
        below = branch.branch_energy < changes.change_energy[0]
        assert below.sum() > 10
        assert (branch.branch_stable[below] == 1).all()
        assert branch.branch_stable[below.sum()] == 0


@pytest.mark.parametrize(("kind", "sign"), [(0, -1), (1, 1)])
def test_points_of_a_manifold_go_back_to_the_orbit(saddle, kind, sign):
    centre = with_rates(*states(saddle)[0])
    np.testing.assert_allclose(
        flow(double_pendulum, centre, saddle.period.item()), centre, atol=1e-9
    )

    def distance(state):
        return np.hypot(np.sin((state[..., 1] - centre[1]) / 2), state[..., 3] - centre[3])

    points = saddle.isel(manifold_point=(saddle.manifold_kind == kind).values)
    starts = with_rates(*states(points, "manifold_").T).T
    far = np.flatnonzero(distance(starts) > 0.5)
    assert len(far) > 20
    for i in far[:: len(far) // 4]:
        time = sign * (abs(points.manifold_time[i].item()) + 0.1)
        orbit = solve(double_pendulum, starts[i], time, events=lambda t, y: np.sin(y[0] / 2))
        assert distance(orbit.y_events[0]).min() < 1e-3


def test_the_driven_pendulum_doubles_where_a_multiplier_is_minus_1():
    found = pendula.run("period-doubling")
    change = found.isel(change=0)
    assert change.change_kind == PERIOD_DOUBLING
    torque = change.change_torque.item()
    assert 1.06 < torque < 1.07

    def driven(t, y):
        return [y[1], torque * np.cos(2 * t / 3) - y[1] / 2 - np.sin(y[0])]

    start = np.array([change.change_theta, change.change_p_theta])
    np.testing.assert_allclose(flow(driven, start, 3 * np.pi), start, atol=1e-9)
    multipliers = np.linalg.eigvals(flow_jacobian(driven, start, 3 * np.pi))
    assert multipliers.min() == pytest.approx(-1, abs=1e-5)


def test_a_branch_goes_through_both_folds_of_duffings_resonance():
    model = {
        "coordinates": ["x"],
        "parameters": {"w": 0.8},
        "lagrangian": "x_dot^2/2 - x^2/2 - 0.01*x^4",
        "forces": {"x": "cos(w*t) - 0.1*x_dot"},
    }
    found = pendula.run(
        study="periodic-orbits",
        model=model,
        section={"period": "2*pi/w"},
        initial={"x": 2},
        time=10,
        follow={"w": {"to": 2}},
    )
    assert list(found.change_kind) == [FOLD, FOLD]
    assert found.change_w[0] > found.change_w[1]
    assert found.branch_w[0, -1] == 2
    for x, rate, w in zip(*(found[f"change_{n}"].values for n in ("x", "p_x", "w")), strict=True):

        def duffing(t, y, w=w):
            return [y[1], np.cos(w * t) - 0.1 * y[1] - y[0] - 0.04 * y[0] ** 3]

        monodromy = flow_jacobian(duffing, np.array([x, rate]), 2 * np.pi / w)
        assert np.linalg.eigvals(monodromy).max() == pytest.approx(1, abs=1e-4)


def test_a_pendulum_swings_and_whirls_with_its_elliptic_periods():
    found = pendula.run(
        study="periodic-orbits",
        model={"coordinates": ["x"], "angles": ["x"], "lagrangian": "x_dot^2/2 + cos(x)"},
        section={"surface": "x"},
        grid={"energy": {"values": [-0.5, 0.9, 3]}},
        solve_for="p_x",
        time=30,
        record={"angle": {"integral": "abs(x_dot)"}},
    )
    periods = [4 * ellipk(0.25), 4 * ellipk(0.95), np.sqrt(2) * ellipk(0.5)]
    np.testing.assert_allclose(found.period, periods, rtol=1e-12)
    angles = [4 * np.arccos(0.5), 4 * np.arccos(-0.9), 2 * np.pi]
    np.testing.assert_allclose(found.angle, angles, rtol=1e-11)


def test_a_ball_on_a_shaken_table_doubles_as_holmes_found():
    e = 0.5
    model = {
        "coordinates": ["y"],
        "parameters": {"A": 0.03},
        "lagrangian": "y_dot^2/2 - y",
        "contacts": {"table": {"gap": "y - A*sin(2*pi*t)", "restitution": e}},
    }
    found = pendula.run(
        study="periodic-orbits",
        model=model,
        section={"period": 1},
        initial={"y": 0.05, "p_y": -0.42},
        time=2,
        follow={"A": {"to": 0.05}},
        manifolds={"time": 2},
    )
    # The table's speed and acceleration at the impact, where a multiplier is -1.
    speed, acceleration = (1 - e) / (1 + e) / 2, 2 * (1 + e * e) / (1 + e) ** 2
    amplitude = np.hypot(speed / (2 * np.pi), acceleration / (2 * np.pi) ** 2)
    doubling = found.change_A[found.change_kind == PERIOD_DOUBLING]
    assert doubling.item() == pytest.approx(amplitude, rel=1e-6)


def test_a_start_that_grazes_the_surface_is_no_orbit_of_no_period():
    found = pendula.run(
        "saddle-manifolds",
        manifolds=None,
        initial={"energy": -9.5, "q2": None, "q2_dot": None},
        grid={
            "q2": {"from": "pi - 0.3", "to": "pi + 0.3", "count": 16},
            "p2": {"from": -1.5, "to": 1.5, "count": 16},
        },
    )
    assert found.period.min() > 0.1


def test_a_force_that_does_no_work_keeps_the_energy_and_the_orbit_stable():
    model = {
        "coordinates": ["x", "y"],
        "hamiltonian": "(p_x^2 + p_y^2 + x^2 + 2*y^2)/2 + x^4",
        "forces": {"x": "0.3*y_dot", "y": "-0.3*x_dot"},
    }
    found = pendula.run(
        study="periodic-orbits",
        model=model,
        section={"surface": "x"},
        initial={"energy": 1},
        solve_for="p_x",
        grid={"y": {"from": -0.1, "to": 0.1, "count": 40}},
        time=50,
    )
    assert list(found.stable) == [1]
    assert found.energy.item() == pytest.approx(1, abs=1e-13)


def test_a_multiplier_that_only_tends_to_1_is_no_bifurcation():
    found = pendula.run("henon-heiles-orbits", follow={"energy": {"to": 1e-5, "count": 10}})
    assert (found.branch_end == 0).all()
    assert not found.sizes.get("change")


def test_a_branch_ends_at_a_hopf_point():
    model = {
        "coordinates": ["x"],
        "parameters": {"mu": -0.1},
        "hamiltonian": "(p_x^2 + x^2)/2",
        "forces": {"x": "(mu + x^2 - x^4)*x_dot"},
    }
    with pytest.warns(pendula.PendulaWarning, match="shrunk to a point"):
        found = pendula.run(
            study="periodic-orbits",
            model=model,
            section={"surface": "x"},
            initial={"p_x": 0.75},
            time=20,
            follow={"mu": {"to": 0.1, "count": 10}},
        )
    assert found.branch_mu[0, -1].item() == pytest.approx(0, abs=1e-8)
    assert not found.branch_stable.any()


def test_a_guess_at_rest_on_the_top_is_an_orbit():
    found = pendula.run(
        "period-doubling", grid=None, follow=None, parameters={"torque": 0}, initial={"theta": "pi"}
    )
    growth = (np.sqrt(0.5**2 + 4) - 0.5) / 2
    assert found.multiplier_real[0, 0].item() == pytest.approx(np.exp(3 * np.pi * growth))


def test_a_period_that_is_not_the_drives_is_refused():
    with pytest.raises(pendula.InputError, match="do not repeat after 9;"):
        pendula.run("period-doubling", section={"period": 9}, follow=None)


def test_shards_and_opencl_find_the_same_orbits(star, tool, tmp_path):
    (tmp_path / "star.yaml").write_text(tool("examples", "henon-heiles-orbits"))
    for shard in "0/2", "1/2":
        tool("run", "star.yaml", "-o", "star", "--shard", shard, "--device", "opencl")
    tool("merge", "star")
    with xr.open_dataset("star/result.nc") as merged:
        for name in "period", "q2", "multiplier_real", "guess_orbit":
            np.testing.assert_array_equal(merged[name], star[name])
    table = csv.DictReader(io.StringIO(tool("export", "star")))
    assert [float(row["period"]) for row in table] == list(star.period.values)


def test_plot_draws_paths_branches_and_manifolds(star, modes, saddle):
    paths = pendula.plot(star, "path_q2", x="path_q1")
    np.testing.assert_array_equal(paths.lines[0].get_xdata(), star.path_q1[0])
    paths.figure.clear()
    branches = pendula.plot(modes, "branch_period")
    solid = branches.lines[1].get_ydata()
    np.testing.assert_array_equal(np.isfinite(solid), modes.branch_stable[0] == 1)
    branches.figure.clear()
    manifolds = pendula.plot(saddle, "manifold_p2", x="manifold_q2")
    assert sum(len(line.get_xdata()) for line in manifolds.lines) == saddle.sizes["manifold_point"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"section": None}, "section"),
        ({"section": {"surface": None, "period": 1}}, "surface"),
        ({"returns": 0}, "returns"),
        ({"follow": {"q2": {"to": 1}}}, "choose from energy"),
        ({"precision": "single"}, "double"),
        ({"time": -5}, "positive"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(pendula.InputError, match=message):
        pendula.run("henon-heiles-orbits", **changes)
