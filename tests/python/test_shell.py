"""Starts on energy shells, against Liouville's measure as quadrature and closed forms give it."""

from itertools import pairwise

import numpy as np
import pendula
import pytest
from scipy import stats

G = 9.81


def starts(model, energy, count=4000, seed=1, **ranges):
    return pendula.run(
        study="measure",
        model=model,
        time=1e-3,
        record={"H": {"final": "energy"}},
        initial={"energy": energy},
        random={"count": count, "seed": seed, "within": "shell", **ranges},
    )


def assert_distributed(values, grid, density):
    cumulative = np.cumsum(density) - density / 2
    assert (
        stats.kstest(values, lambda x: np.interp(x, grid, cumulative / density.sum())).pvalue > 1e-3
    )


@pytest.mark.parametrize("energy", [-29.429, -20, 0, 60])
def test_the_double_pendulum(energy):
    found = starts("double-pendulum", energy)
    assert (found.status == 0).all()
    np.testing.assert_allclose(found.H, energy, atol=1e-9)
    grid = (np.arange(1500) - 749.5) / 750 * (0.02 if energy < -29 else np.pi)
    q1, q2 = np.meshgrid(grid, grid, indexing="ij")
    density = np.sqrt(2 - np.cos(q1 - q2) ** 2) * (-G * (2 * np.cos(q1) + np.cos(q2)) < energy)
    assert_distributed(found.initial_q1, grid, density.sum(1))
    assert_distributed(found.initial_q2, grid, density.sum(0))
    # The mass matrix shows only in the angle between the arms.
    between = np.cos(found.initial_q1 - found.initial_q2) ** 2
    expected = np.average(np.cos(q1 - q2) ** 2, weights=density)
    assert abs(between.mean() - expected) < 4 * between.std() / np.sqrt(between.size)
    # The outer arm's share of the kinetic energy, p2²/2, is that of an angle's squared sine.
    kinetic = energy + G * (2 * np.cos(found.initial_q1) + np.cos(found.initial_q2))
    assert stats.kstest(found.initial_p2**2 / 2 / kinetic, "arcsine").pvalue > 1e-3


def test_an_oscillator_needs_no_range_and_has_a_uniform_phase():
    model = {"coordinates": ["x"], "hamiltonian": "((p_x - 3*x)^2 + 1e-8*(x - 5e4)^2)/2"}
    found = starts(model, 0.5)
    phase = np.arctan2(found.initial_p_x - 3 * found.initial_x, 1e-4 * (found.initial_x - 5e4))
    assert stats.kstest(phase, stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 1e-3


def test_separate_wells_get_their_shares():
    potential = "if(x > 0, (x - 3)^2, 9*(x + 1)^2)"
    model = {"coordinates": ["x", "y"], "hamiltonian": f"(p_x^2 + p_y^2)/2 + y^2 + {potential}"}
    right = int((starts(model, 1).initial_x > 0).sum())
    assert stats.binomtest(right, 4000, 3 / 4).pvalue > 1e-3


def test_a_ball_stays_above_its_floor():
    model = {
        "coordinates": ["y"],
        "lagrangian": "y_dot^2/2 - y",
        "contacts": {"floor": {"gap": "y", "restitution": 1}},
    }
    assert stats.kstest(starts(model, 2).initial_p_y, stats.uniform(-2, 4).cdf).pvalue > 1e-3


def test_the_modes_of_a_chain_share_the_energy():
    n = 12
    ends = ["0", *(f"q{k}" for k in range(1, n + 1)), "0"]
    terms = [f"p{k}^2" for k in range(1, n + 1)] + [f"({a} - {b})^2" for a, b in pairwise(ends)]
    found = starts({"coordinates": ends[1:-1], "hamiltonian": f"({' + '.join(terms)})/2"}, 1, 400)
    q = np.array([found[f"initial_{name}"] for name in ends[1:-1]])
    for mode in 1, n:
        angle = np.pi * mode / (n + 1)
        amplitude = np.sqrt(2 / (n + 1)) * np.sin(angle * np.arange(1, n + 1)) @ q
        share = (2 * np.sin(angle / 2) * amplitude) ** 2 / 2
        assert stats.kstest(share, stats.beta(0.5, n - 0.5).cdf).pvalue > 1e-3


def test_a_start_depends_only_on_the_seed_and_its_number():
    few, more = starts("double-pendulum", 0, 5), starts("double-pendulum", 0, 9)
    assert (few.initial_p1 == more.initial_p1[:5]).all()
    assert (few.initial_p1 != starts("double-pendulum", 0, 5, seed=2).initial_p1).all()


def ring(stiffness):
    hamiltonian = f"(p_x^2 + p_y^2 + {stiffness}*(hypot(x, y) - 1)^2)/2"
    return {"coordinates": ["x", "y"], "hamiltonian": hamiltonian, "initial": {"x": 1}}


def test_a_thin_ring_is_covered_evenly_and_a_far_thinner_one_is_refused():
    found = starts(ring(1e4), 0.5, 1000)
    angle = np.arctan2(found.initial_y, found.initial_x)
    assert stats.kstest(angle, "uniform", (-np.pi, 2 * np.pi)).pvalue > 1e-3
    with pytest.raises(pendula.InputError, match="too thin"):
        starts(ring(1e12), 0.5)


def test_a_chain_of_soft_and_stiff_springs_has_equipartition():
    n, springs = 8, [1, 1000] * 4 + [1]
    names = [f"q{k}" for k in range(n)]
    links = zip(springs, pairwise(["0", *names, "0"]), strict=True)
    terms = [f"p{k}^2" for k in range(n)] + [f"{k}*({a} - {b})^2" for k, (a, b) in links]
    found = starts({"coordinates": names, "hamiltonian": f"({' + '.join(terms)})/2"}, n, 1000)
    stretch = np.diff(np.eye(n + 2)[:, 1:-1], axis=0)
    covariance = np.linalg.inv(stretch.T @ np.diag(springs) @ stretch)
    squares = found.initial_q3**2
    assert abs(squares.mean() - covariance[3, 3]) < 4 * squares.std() / np.sqrt(squares.size)


def test_a_distant_well_gets_its_share():
    model = {"coordinates": ["x"], "hamiltonian": "p_x^2/2 + x^2*(x - 100)^2/1e4"}
    assert (starts(model, 1, 1000).initial_x > 50).mean() == pytest.approx(0.5, abs=0.06)
