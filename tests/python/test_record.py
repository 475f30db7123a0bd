"""Recorded quantities and the flow's Jacobian, against closed forms and SciPy."""

from itertools import pairwise

import numpy as np
import pendula
import pytest
from equations import G, double_pendulum, solve
from scipy.integrate import quad
from scipy.linalg import expm
from scipy.special import beta

STARTS = [(1, 0.5), (2, 2.5), (0.1, -0.1)]
SWINGS = {
    "study": "measure",
    "model": "double-pendulum",
    "time": 3,
    "list": [{"q1": q1, "q2": q2} for q1, q2 in STARTS],
    "record": {
        "arc": {"integral": "sqrt(abs(q1_dot)) + sqrt(abs(q2_dot))"},
        "square": {"mean": "q1_dot^2"},
        "fast": {"integral": "cos(40*q1)"},
        "highest": {"max": "q2"},
    },
}
OSCILLATOR = {"coordinates": ["x"], "hamiltonian": "(p_x^2 + x^2)/2", "initial": {"x": 1}}
COSINE = {
    "study": "measure",
    "model": OSCILLATOR,
    "record": {
        "area": {"integral": "x^2"},
        "share": {"mean": "if(x > 0, 1, 0)"},
        "most": {"max": "x_dot"},
        "least": {"min": "x - t/2"},
        "moved": {"final": "x - initial_x"},
        "root": {"integral": "sqrt(x)"},
    },
}


@pytest.fixture(scope="module")
def swings_by_scipy():
    """Each integral is split where a rate is 0: at the cusps, and at the extremes."""
    rows = []
    for start in STARTS:
        turns = [lambda t, y: y[2], lambda t, y: y[3]]
        orbit = solve(
            double_pendulum, [*start, 0, 0], 3, dense_output=True, max_step=0.005, events=turns
        )
        cuts = np.unique([0, 3, *np.concatenate(orbit.t_events)])

        def integral(f, at=orbit.sol, cuts=cuts):
            options = {"epsabs": 1e-13, "epsrel": 1e-13, "limit": 400, "full_output": True}
            return sum(quad(lambda t: f(at(t)), a, b, **options)[0] for a, b in pairwise(cuts))

        rows.append(
            [
                integral(lambda y: abs(y[2]) ** 0.5 + abs(y[3]) ** 0.5),
                integral(lambda y: y[2] ** 2) / 3,
                integral(lambda y: np.cos(40 * y[0])),
                orbit.sol(cuts)[1].max(),
            ]
        )
    return np.array(rows).T


@pytest.mark.parametrize(
    ("integrator", "bounds"),
    [
        ({}, [2e-8, 2e-9, 2e-8, 1e-10]),
        ({"tolerance": 1e-12}, [2e-10, 1e-11, 2e-11, 1e-13]),
        ({"method": "adaptive", "tolerance": 1e-12}, [3e-10, 5e-11, 5e-11, 1e-13]),
    ],
)
def test_quantities_have_the_integrators_accuracy(integrator, bounds, swings_by_scipy):
    found = pendula.run(SWINGS, integrator=integrator)
    for name, truth, bound in zip(SWINGS["record"], swings_by_scipy, bounds, strict=True):
        np.testing.assert_allclose(found[name], truth, rtol=0, atol=bound, err_msg=name)


def test_opencl_and_any_place_in_the_ensemble_give_the_same_bits():
    many = {"list": None, "grid": {"q1": {"from": -3, "to": 3, "count": 41}}}
    found = pendula.run(SWINGS, **many, device="cpu")
    elsewhere = pendula.run(SWINGS, **many, device="opencl")
    alone = pendula.run(SWINGS, list=[{"q1": found.q1[37].item()}])
    for name in SWINGS["record"]:
        np.testing.assert_array_equal(elsewhere[name], found[name])
        assert alone[name].item() == found[name][37]


def test_recording_leaves_the_orbit_as_it_is():
    flips = {"grid": {"q1": {"count": 9}, "q2": {"count": 8}}, "time": 30}
    plain = pendula.run("flip-map", **flips)
    found = pendula.run("flip-map", **flips, record={"elapsed": {"integral": "1"}, "q": "q2"})
    flipped = np.isfinite(plain.flip_time)
    assert flipped.sum() > 20
    np.testing.assert_array_equal(found.flip_time.where(flipped), plain.flip_time.where(flipped))
    np.testing.assert_allclose(found.elapsed, plain.flip_time.where(flipped, 30), rtol=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_closed_forms_forwards_and_backwards(sign):
    found = pendula.run(COSINE, time=sign * 5)
    assert found.area.item() == pytest.approx(2.5 + np.sin(10) / 4, abs=1e-8)
    assert found.share.item() == pytest.approx((5 - np.pi) / 5, abs=1e-8)
    assert found.most.item() == pytest.approx(1, abs=1e-8)
    turn = 7 * np.pi / 6 if sign > 0 else -5 * np.pi / 6
    assert found.least.item() == pytest.approx(np.cos(turn) - turn / 2, abs=1e-8)
    assert found.moved.item() == pytest.approx(np.cos(5) - 1, abs=1e-8)
    assert np.isnan(found.root)


def test_quantities_run_from_the_transient_to_the_exit():
    study = COSINE | {"time": 9, "exits": {"low": "x < -0.5"}, "list": [{"x": 1}, {"x": -1}]}
    end = 2 * np.pi / 3
    found = pendula.run(study)
    np.testing.assert_allclose(found.area, [end / 2 + np.sin(2 * end) / 4, 0], atol=1e-8)
    np.testing.assert_allclose(found.moved, [-1.5, 0], atol=1e-8)
    np.testing.assert_allclose(found.least, [-0.5 - end / 2, -1], atol=1e-8)
    late = pendula.run(study, transient=1)
    np.testing.assert_allclose(late.share, [(np.pi / 2 - 1) / (end - 1), np.nan], atol=1e-8)
    np.testing.assert_allclose(late.most, [-np.sin(1), np.nan], atol=1e-8)


def test_extremes_at_kinks_and_jumps():
    model = {"coordinates": ["x"], "parameters": {"k": 1}, "hamiltonian": "(p_x^2 + k*x^2)/2"}
    record = {
        "kink": {"max": "min(x, p_x)"},
        "jump": {"max": "if(x > 0.5, p_x, 0)"},
        "window": {"max": "if(0.3 < x < 0.32, 1, 0)"},
    }
    study = {"study": "measure", "model": model, "initial": {"x": 1}, "time": 10}
    study["grid"] = {"k": {"from": 0.5, "to": 2, "count": 200}}
    found = pendula.run(study, record=record)
    np.testing.assert_allclose(found.kink, np.sqrt(found.k / (1 + found.k)), atol=1e-6)
    np.testing.assert_allclose(found.jump, np.sqrt(0.75 * found.k), atol=1e-6)
    assert (found.window == 1).all()
    # This one has no switching function to show where its corner is.
    near = pendula.run(study, record={"distance": {"min": "hypot(x - 0.3, 1e-3)"}}, time=2)
    np.testing.assert_allclose(near.distance, 1e-3, atol=1e-9)


def test_a_divergent_integral_does_not_spoil_another():
    record = {"pole": {"integral": "1/x"}, "root": {"integral": "1/sqrt(abs(x))"}}
    found = pendula.run(study="measure", model=OSCILLATOR, time="2*pi", record=record)
    assert np.isnan(found.pole)
    assert found.root.item() == pytest.approx(2 * beta(1 / 4, 1 / 2), rel=1e-5)


def test_jumps_in_single_precision():
    record = {"stairs": {"mean": "floor(3*x)"}}
    grid = {"x": {"from": 0.5, "to": 2, "count": 50}}
    study = {"study": "measure", "model": OSCILLATOR, "time": "2*pi", "grid": grid}
    found = pendula.run(study, record=record, precision="single")
    np.testing.assert_allclose(found.stairs, -0.5, atol=1e-3)


def test_after_a_plastic_impact_the_jacobian_is_0():
    grid = {"m": {"values": [1, 0.3]}, "y": {"from": 0.5, "to": 2, "count": 20}}
    study = {"study": "measure", "model": "bouncing-ball", "time": 1, "jacobian": True}
    found = pendula.run(study, parameters={"e": 0}, grid=grid)
    np.testing.assert_allclose(found.jacobian, 0, atol=1e-12)


def test_no_verdict_far_from_the_origin_or_after_an_exit_by_state():
    study = {"study": "measure", "time": 1, "jacobian": True}
    model = {"coordinates": ["x"], "hamiltonian": "p_x^2/2 + (x - 1e5)^4"}
    assert pendula.run(study, model=model, initial={"x": 100000.5}).stable == 2
    exits = {"far": "abs(x) > 1.01"}
    found = pendula.run(study, model="mathieu", time="pi", list=[{"x": 1}, {"x": 0.1}], exits=exits)
    assert list(found.stable) == [2, 0]


def test_a_bounce_and_its_saltation():
    e, time = 0.8, 1
    record = {"area": {"integral": "y"}, "up": {"max": "y_dot"}, "down": {"min": "y_dot"}}
    found = pendula.run(
        study="measure", model="bouncing-ball", time=time, record=record, jacobian=True
    )

    def end(y, rate):
        speed = np.sqrt(rate**2 + 2 * G * y)
        flight = time - (rate + speed) / G
        return np.array([e * speed * flight - G * flight**2 / 2, e * speed - G * flight])

    speed = np.sqrt(2 * G)
    fall, flight = speed / G, time - speed / G
    area = 2 * fall / 3 + e * speed * flight**2 / 2 - G * flight**3 / 6
    np.testing.assert_allclose(found[list(record)].to_array(), [area, e * speed, -speed], atol=1e-9)
    columns = [end(1 + 1e-30j, 0).imag / 1e-30, end(1, 1e-30j).imag / 1e-30]
    np.testing.assert_allclose(found.jacobian, np.transpose(columns), atol=1e-8)


@pytest.mark.parametrize("time", [4, -4])
def test_a_linear_models_jacobian_is_its_matrix_exponential(time):
    model = {
        "coordinates": ["x", "y"],
        "hamiltonian": "(p_x^2 + p_y^2/3 + 2*x^2 + y^2)/2 + x*y/2",
        "forces": {"x": "-x_dot/5"},
    }
    found = pendula.run(study="measure", model=model, initial={"x": 1}, time=time, jacobian=True)
    matrix = np.array([[0, 0, 1, 0], [0, 0, 0, 1 / 3], [-2, -0.5, -0.2, 0], [-0.5, -1, 0, 0]])
    np.testing.assert_allclose(found.jacobian, expm(time * matrix), atol=1e-9)


def test_only_a_member_that_returns_is_called_stable_or_unstable():
    starts = [{"q1": 0, "q2": 0}, {"q1": 0, "q2": "pi"}, {"q1": 1, "q2": 0}]
    found = pendula.run(
        study="measure", model="double-pendulum", list=starts, time=1, jacobian=True
    )
    assert list(found.stable) == [1, 0, 2]
    # About the down-up saddle, the squared growth rate is g times the root of 2.
    expected = [1, np.exp(np.sqrt(G * np.sqrt(2))), np.nan]
    np.testing.assert_allclose(found.largest_multiplier, expected, rtol=1e-8)


def test_a_section_has_rates_and_plain_expressions():
    found = pendula.run(
        study="poincare",
        model="double-pendulum",
        time=10,
        initial={"q2": 0.3, "q1_dot": 2},
        section={"surface": "q1", "plot": ["q2", "q2_dot"], "count": 3},
        record={"height": "-cos(q2)"},
    )

    def crossing(t, y):
        return y[0]

    crossing.direction = 1
    crossings = solve(double_pendulum, [0, 0.3, 2, 0], 10, events=crossing).y_events[0][1:4]
    np.testing.assert_allclose(found.q2_dot, crossings[:, 3], atol=1e-6)
    np.testing.assert_allclose(found.q1_dot, crossings[:, 2], atol=1e-6)
    np.testing.assert_allclose(found.height, -np.cos(crossings[:, 1]), atol=1e-6)


def test_a_plain_expression_is_stored_at_every_sample():
    found = pendula.run(
        study="trajectory", model=OSCILLATOR, time=5, samples=11, record={"K": "x_dot^2/2"}
    )
    np.testing.assert_allclose(found.K, np.sin(found.time) ** 2 / 2, atol=1e-8)


def test_32_coordinates_have_every_indicator():
    """On an inverted spring the exponent is known, and the two tangents of SALI align."""
    names = [f"x{i}" for i in range(32)]
    terms = [f"p_{x}^2 + {-4 if x == 'x31' else 1 + i / 8}*{x}^2" for i, x in enumerate(names)]
    model = {"coordinates": names, "hamiltonian": f"({' + '.join(terms)})/2"}
    found = pendula.run(
        study="lyapunov", model=model, indicators=["lyapunov", "sali", "megno"], time=100
    )
    assert found.lyapunov.item() == pytest.approx(2, rel=0.02)
    assert found.megno.item() == pytest.approx(2 * 100 / 2, rel=0.02)
    assert found.sali < 1e-10


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"record": {"a": {"integrl": "x"}}}, "integral"),
        ({"record": {"a": {"max": "x", "min": "x"}}}, "one"),
        ({"record": {"a": {"max": "z"}}}, "'z'"),
        ({"record": {"status": {"max": "x"}}}, "status"),
        ({"record": {f"a{i}": "x" for i in range(65)}}, "64"),
        ({"record": {"a": {"mean": "x > 0"}}}, r"if\(x > 0, 1, 0\)"),
        ({"record": None}, "record"),
        ({"study": "lyapunov", "jacobian": True}, "jacobian"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(pendula.InputError, match=message):
        pendula.run(**(COSINE | {"time": 1} | changes))
