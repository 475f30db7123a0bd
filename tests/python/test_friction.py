"""Dry friction and rolling, against closed forms and SciPy."""

import numpy as np
import pendula
import pytest
from scipy.integrate import solve_ivp

G = 9.81


def motion(model, time, samples=2, **keys):
    return pendula.run(study="trajectory", model=model, time=time, samples=samples, **keys)


def line(force, **keys):
    model = {"coordinates": ["x"], "lagrangian": "(x_dot^2 - k*x^2)/2", "forces": {"x": force}}
    return model | {"parameters": {"k": 1, "mu": 0.1}} | keys


# ---- Switches that stick


@pytest.mark.parametrize(
    "force",
    ["-mu*sign(x_dot)", "-mu*x_dot/abs(x_dot)", "if(x_dot > 0, -mu, if(x_dot < 0, mu, 0))"],
)
def test_a_spring_stops_at_its_first_turn_within_the_friction(force):
    found = motion(line(force), 100, grid={"x": {"from": -3, "to": 3, "count": 37}})
    rest = found.initial_x.values.copy()
    while (moves := abs(rest) > 0.1).any():
        rest[moves] = 0.2 * np.sign(rest[moves]) - rest[moves]
    np.testing.assert_allclose(found.x[:, -1], rest, atol=1e-8)
    np.testing.assert_allclose(found.x_dot[:, -1], 0, atol=1e-15)
    assert found.energy_error.max() < 1e-8


def test_a_block_on_a_belt_sticks_until_the_spring_pulls_it_loose():
    found = motion(line("-mu*sign(x_dot - 0.02)"), 8, 81, initial={"x_dot": 0.02})
    t = found.time
    expected = np.where(t < 5, 0.02 * t, 0.1 + 0.02 * np.sin(t - 5))
    np.testing.assert_allclose(found.x, expected, atol=1e-10)


def test_a_drive_breaks_a_block_loose_and_friction_stops_it_again():
    found = motion(line("0.2*sin(t) - mu*sign(x_dot)"), 3.7, parameters={"k": 0})
    start, t = np.pi / 6, 3.7
    x = 0.2 * (np.cos(start) * (t - start) - np.sin(t) + 0.5) - 0.05 * (t - start) ** 2
    assert found.x[-1].item() == pytest.approx(x, abs=1e-9)


def test_one_joint_sticks_while_the_other_swings():
    found = motion(
        "rubbing-pendulum",
        3,
        31,
        parameters={"friction1": 100, "friction2": 0},
        initial={"q1": 0.4, "q2": 1},
    )
    np.testing.assert_allclose(found.q1, 0.4, atol=1e-13)
    simple = solve_ivp(
        lambda t, y: [y[1], -G * np.sin(y[0])],
        (0, 3),
        [1, 0],
        "DOP853",
        found.time,
        rtol=1e-12,
        atol=1e-12,
    )
    np.testing.assert_allclose(found.q2, simple.y[0], atol=1e-8)


def test_rubbing_joints_are_the_limit_of_a_steep_viscous_friction():
    def smoothed(t, y):
        q1, q2, rate1, rate2 = y
        c, s = np.cos(q1 - q2), np.sin(q1 - q2)
        inner, outer = 1.5 * np.tanh(1e7 * rate1), 1.5 * np.tanh(1e7 * (rate2 - rate1))
        torque1 = -(rate2**2) * s - 2 * G * np.sin(q1) - inner + outer
        torque2 = rate1**2 * s - G * np.sin(q2) - outer
        return [rate1, rate2, *np.linalg.solve([[2, c], [c, 1]], [torque1, torque2])]

    friction = {"friction1": 1.5, "friction2": 1.5}
    found = motion("rubbing-pendulum", 12, 25, parameters=friction, initial={"q1": 1.3, "q2": -0.6})
    truth = solve_ivp(
        smoothed, (0, 12), [1.3, -0.6, 0, 0], "Radau", found.time, rtol=1e-9, atol=1e-11
    )
    np.testing.assert_allclose([found.q1, found.q2], truth.y[:2], atol=1e-5)
    assert abs(found.q1_dot[-1]) + abs(found.q2_dot[-1]) < 1e-15


def test_a_method_of_constant_step_says_that_it_cannot_stick():
    with pytest.warns(pendula.PendulaWarning, match="only the adaptive method"):
        found = motion(
            line("-mu*sign(x_dot)"), 20, initial={"x": 1}, integrator={"method": "gauss"}
        )
    assert found.failure == 4


# ---- Contacts with friction

BLOCK = {
    "coordinates": ["x", "y"],
    "parameters": {"slope": 0, "mu": 0.3, "e": 0},
    "lagrangian": f"(x_dot^2 + y_dot^2)/2 + {G}*(x*sin(slope) - y*cos(slope))",
    "contacts": {"ground": {"gap": "y", "restitution": "e", "friction": "mu", "slip": "x_dot"}},
}
DISC = {
    "coordinates": ["x", "y", "a"],
    "parameters": {"e": 0.6},
    "bodies": {"disc": {"mass": 2, "at": ["x", "y"], "inertia": 0.25, "angle": "a"}},
    "gravity": G,
    "contacts": {
        "floor": {"gap": "y - 0.5", "restitution": "e", "friction": 0.3, "slip": "x_dot + a_dot/2"}
    },
}


def test_a_block_holds_below_its_friction_angle_and_slides_above_it():
    slopes = np.arctan(0.3) + np.array([-0.5, -0.2, -1e-6, 1e-6, 0.2, 1])
    found = motion(BLOCK, 2, grid={"slope": slopes})
    acceleration = G * np.maximum(np.sin(slopes) - 0.3 * np.cos(slopes), 0)
    np.testing.assert_allclose(found.x[:, -1], 2 * acceleration, atol=1e-11)
    np.testing.assert_allclose(found.contact_force[:, -1, 0], G * np.cos(slopes), rtol=1e-12)


def test_a_block_thrown_uphill_stays_or_comes_back():
    slopes = np.array([0.1, 0.6])
    found = motion(BLOCK, 3, grid={"slope": slopes}, initial={"x_dot": -2})
    up, down = (
        G * (np.sin(slopes) + 0.3 * np.cos(slopes)),
        G * (np.sin(slopes) - 0.3 * np.cos(slopes)),
    )
    expected = -2 / up + np.maximum(down, 0) * (3 - 2 / up) ** 2 / 2
    np.testing.assert_allclose(found.x[:, -1], expected, atol=1e-10)


def test_an_oblique_bounce_slides_or_sticks():
    speeds = np.array([-3, -0.5, 0.2, 0.8, 1, 4])
    start = {"y": 1e-9, "y_dot": -2}
    found = motion(BLOCK, 0.01, grid={"x_dot": speeds}, initial=start, parameters={"e": 0.5})
    expected = np.sign(speeds) * np.maximum(abs(speeds) - 0.3 * 1.5 * 2, 0)
    np.testing.assert_allclose(found.impact_x_dot_after[:, 0], expected, atol=1e-8)
    np.testing.assert_allclose(found.impact_y_dot_after[:, 0], 1, atol=1e-8)


def test_a_thrown_disc_ends_up_rolling():
    """Its angular momentum about the floor is kept throughout."""
    grid = {"y": {"values": [0.5, 0.7, 3]}, "a_dot": {"values": [-20, 0, 7]}}
    found = motion(DISC, 20, grid=grid, initial={"x_dot": 4}).isel(time=-1)
    speed = (4 - found.initial_a_dot / 4) * 2 / 3
    np.testing.assert_allclose(found.x_dot, speed.broadcast_like(found.x_dot), atol=1e-9)
    np.testing.assert_allclose(found.x_dot + found.a_dot / 2, 0, atol=1e-12)


ROD = {
    "coordinates": ["x", "y", "a"],
    "parameters": {"mu": 0.5, "e": 1},
    "bodies": {"rod": {"mass": 1, "at": ["x", "y"], "inertia": "1/3", "angle": "a"}},
    "gravity": G,
    "contacts": {
        end: {
            "gap": f"y {sign} sin(a)",
            "slip": f"x_dot {'+' if sign == '-' else '-'} sin(a)*a_dot",
            "friction": "mu",
            "restitution": "e",
        }
        for end, sign in [("foot", "-"), ("head", "+")]
    },
}


def test_no_impact_adds_energy_and_a_rod_comes_to_lie_flat():
    ranges = {"a": (0, 6), "x_dot": (-5, 5), "a_dot": (-9, 9), "mu": (0.1, 1.3), "e": (0, 0.8)}
    random = {name: {"from": low, "to": high} for name, (low, high) in ranges.items()}
    found = motion(ROD, 30, 301, random=random | {"count": 100}, initial={"y": 1.5}, impacts=3000)
    assert (found.status == 0).all()

    def kinetic(side):
        x, y, a = (found[f"impact_{name}_dot_{side}"] for name in "xya")
        return (x**2 + y**2 + a**2 / 3) / 2

    assert (kinetic("after") - kinetic("before")).max() < 1e-12
    assert found.energy.diff("time").max() < 1e-9
    assert found.contact_gap.min() > -1e-12
    assert abs(found.energy[:, -1]).max() < 1e-12


BOX = {
    "coordinates": ["x", "y", "a"],
    "parameters": {"mu": 0.3, "w": 0.25, "e": 0},
    "bodies": {"box": {"mass": 1, "at": ["x", "y"], "inertia": "(w^2 + 1)/3", "angle": "a"}},
    "gravity": 10,
    "contacts": {
        foot: {
            "gap": f"y {sign} w*sin(a) - cos(a)",
            "slip": f"diff(x {sign} w*cos(a) + sin(a), t)",
            "friction": "mu",
            "restitution": "e",
        }
        for foot, sign in [("left", "-"), ("right", "+")]
    },
}


@pytest.mark.parametrize(("precision", "rest"), [("double", 1e-12), ("single", 1e-4)])
def test_a_box_that_lands_on_one_foot_or_both_comes_to_rest(precision, rest):
    grid = {"mu": [0.1, 0.3, 0.8, 1.5], "e": [0, 0.3], "a": [0, 0.025], "x_dot": [-0.4, 0, 0.4]}
    grid = {name: {"values": values} for name, values in grid.items()}
    keys = {"initial": {"y": 1.1}, "parameters": {"w": 0.6}, "precision": precision}
    found = motion(BOX, 20, grid=grid, **keys, impacts=2000).isel(time=-1)
    assert (found.status == 0).all()
    assert abs(found[["x_dot", "y_dot", "a_dot"]].to_array()).max() < rest
    flat = found.x.sel(initial_a=0).transpose("initial_x_dot", ...).values
    np.testing.assert_allclose(flat, -flat[::-1], atol=1e3 * rest)


def test_painleves_rod_has_a_failure_of_its_own():
    """At this angle the foot's response to its own force is negative once mu exceeds 4/3."""
    angle = np.arctan(2)
    start = {"a": angle, "y": np.sin(angle), "x_dot": -1}
    with pytest.warns(pendula.PendulaWarning, match="Painlevé"):
        found = motion(ROD, 1e-3, grid={"mu": {"values": [1.3, 1.4]}}, initial=start)
    assert found.failure.flag_meanings.split()[found.failure[1].item()] == "painleve"
    assert found.status[0] == 0


def test_opencl_and_any_place_in_the_ensemble_give_the_same_bits():
    keys = {"initial": {"y": 1.5, "x_dot": 2}, "parameters": {"e": 0.4}}
    grid = {"a": {"from": 0, "to": 3, "count": 21}}
    found = motion(ROD, 4, grid=grid, device="cpu", **keys)
    elsewhere = motion(ROD, 4, grid=grid, device="opencl", **keys)
    alone = motion(ROD, 4, grid={"a": found.initial_a.values[13:14]}, **keys)
    for name in "x", "a", "p_x":
        assert elsewhere[name].values.tobytes() == found[name].values.tobytes()
        assert alone[name][0].values.tobytes() == found[name][13].values.tobytes()


# ---- Constraints on rates

SKATE = {
    "coordinates": ["x", "y", "a"],
    "parameters": {"tilt": 0},
    "lagrangian": "(x_dot^2 + y_dot^2 + a_dot^2)/2 + tilt*x",
    "constraints": {"blade": "x_dot*sin(a) - y_dot*cos(a)"},
}


@pytest.mark.parametrize("time", [20, -20])
def test_a_skate_runs_on_its_circle(time):
    found = motion(SKATE, time, 21, initial={"x_dot": 1, "a_dot": 1})
    np.testing.assert_allclose(found.x, np.sin(found.time), atol=1e-10)
    np.testing.assert_allclose(found.y, 1 - np.cos(found.time), atol=1e-10)
    np.testing.assert_allclose(found.constraint_force[:, 0], -1, atol=1e-10)


def test_a_skate_on_a_slope_and_its_jacobian():
    """It drifts across the slope on a cycloid, and a shift of its start shifts the whole path."""
    found = motion(SKATE, 7, parameters={"tilt": 1}, initial={"a_dot": 1}, jacobian=True)
    expected = [np.sin(7) ** 2 / 2, (7 - np.sin(14) / 2) / 2]
    np.testing.assert_allclose([found.x[-1], found.y[-1]], expected, atol=1e-10)
    np.testing.assert_allclose(found.jacobian[:, :2], np.eye(6)[:, :2], atol=1e-10)
    by_spin = [np.sin(14) * 3.5 - np.sin(7) ** 2, np.sin(14) / 2 - 3.5 - 3.5 * np.cos(14)]
    np.testing.assert_allclose(found.jacobian[:2, 5], by_spin, atol=1e-9)


def test_a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate():
    model = {
        "coordinates": ["x", "y", "a", "b"],
        "lagrangian": "(x_dot^2 + y_dot^2)/2 + (a_dot^2 + b_dot^2)/5",
        "constraints": {"along_x": "x_dot - b_dot + y", "along_y": "y_dot + a_dot - x"},
    }
    found = motion(model, 10, 11, initial={"x": 1, "x_dot": 0, "y_dot": "2/7"})
    np.testing.assert_allclose(found.x + 1j * found.y, np.exp(2j / 7 * found.time), atol=1e-10)
    assert found.energy_error < 1e-10


def with_contact(**changes):
    return BLOCK | {"contacts": {"ground": BLOCK["contacts"]["ground"] | changes}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": with_contact(slip=None)}, "both a 'friction' and a 'slip'"),
        ({"model": with_contact(slip="x")}, "no rate"),
        ({"model": with_contact(slip="abs(x_dot)")}, "not linear in the rates"),
        ({"model": with_contact(friction="x")}, "depends on the motion"),
        ({"parameters": {"mu": -1}}, "from 0 up"),
        ({"integrator": {"method": "gauss"}}, "use adaptive"),
        ({"time": -1, "parameters": {"e": 1}}, "run forwards"),
        ({"study": "lyapunov"}, "tangent vectors"),
        ({"model": SKATE | {"constraints": {"speed": "x_dot^2 - 1"}}}, "not linear in the rates"),
        ({"model": SKATE, "initial": {"x_dot": 1, "y_dot": 1}}, "break the constraint 'blade'"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(pendula.InputError, match=message):
        pendula.run(**({"study": "trajectory", "model": BLOCK, "time": 1} | changes))
