"""Models from SymPy, against closed forms and SciPy."""

import re
from pathlib import Path

import numpy as np
import pendula
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from sympy.physics import mechanics

t = mechanics.dynamicsymbols._t


def final_state(model, time, **keys):
    keys |= {"study": "trajectory", "samples": 2, "integrator": {"tolerance": 1e-12}}
    return pendula.run(model=model, time=time, **keys).isel(time=-1)


def test_a_lagrangian_from_mechanics_follows_sympys_own_equations():
    x, theta = q = mechanics.dynamicsymbols(r"x \theta")
    mass, length, g = sp.symbols("M ell g", positive=True)
    ground = mechanics.ReferenceFrame("N")
    rod = ground.orientnew("A", "Axis", (theta, ground.z))
    origin = mechanics.Point("O")
    origin.set_vel(ground, 0)
    cart = origin.locatenew("C", x * ground.x)
    bob = cart.locatenew("B", -length * rod.y)
    bodies = [mechanics.Particle("cart", cart, mass), mechanics.Particle("bob", bob, 1)]
    for point in cart, bob:
        point.set_vel(ground, point.pos_from(origin).dt(ground))
    bodies[1].potential_energy = g * bob.pos_from(origin).dot(ground.y)
    lagrangian, values = mechanics.Lagrangian(ground, *bodies), {mass: 2, length: 0.7, g: 9.81}

    model = pendula.Model(coordinates=sp.Matrix(q), lagrangian=lagrangian, parameters=values)
    end = final_state(model, 3, initial={theta: sp.pi / 2, x.diff(t): 0.25})

    method = mechanics.LagrangesMethod(lagrangian, q)
    method.form_lagranges_equations()
    slope = sp.lambdify([[*q, x.diff(t), theta.diff(t)]], list(method.rhs().subs(values)))
    start = [0, np.pi / 2, 0.25, 0]
    truth = solve_ivp(lambda _, y: slope(y), (0, 3), start, "DOP853", rtol=1e-13, atol=1e-13)
    found = [end.x, end.theta, end.x_dot, end[model.name_of(theta.diff(t))]]
    np.testing.assert_allclose(found, truth.y[:, -1], atol=1e-9)


def test_any_name_serves():
    """Each parameter has its own prime, so the stiffness shows any that are confused."""
    names = [r"m_{1}", "m_1", "energy", "pi", "t", "lambda", "E", "2nd", "质量", "p1", "q1_dot"]
    names += ["a b", "initial_x", "sin", "x" * 70, "$", "null", "part1", "θ₁"]
    symbols = [*map(sp.Symbol, names), sp.Dummy("k"), sp.Dummy("k")]
    values = {each: sp.prime(i + 1) for i, each in enumerate(symbols)}
    time = sp.Symbol("tau")
    q = sp.Function("q1")(time)
    stiffness = sum(each**2 * (i + 1) for i, each in enumerate(symbols)) / 1e5
    lagrangian = (q.diff(time) ** 2 - stiffness * q**2) / 2 + time * sp.E
    model = pendula.Model(coordinates=[q], parameters=values, lagrangian=lagrangian)

    values[symbols[2]] = 100
    end = final_state(model, 2, initial={q: 1}, parameters={symbols[2]: 100})
    assert end.q1 == pytest.approx(np.cos(2 * float(stiffness.subs(values)) ** 0.5), abs=1e-10)
    assert [model.name_of(each) for each in symbols[:3]] == ["m_1", "m_1_", "energy_"]


def test_piecewise_forces_and_conditions():
    x = mechanics.dynamicsymbols("x")
    pulse = sp.Piecewise((2, ~((t < 1) | (t > 2))), (-1, (t > 3) & (t < 4)), (0, True))
    model = pendula.Model(coordinates=[x], lagrangian=x.diff(t) ** 2 / 2, forces={x: pulse})
    end = final_state(model, 5)
    assert [end.x, end.x_dot] == pytest.approx([5.5, 1], abs=1e-12)
    left = pendula.run(study="escape-time", model=model, time=5, exits={"far": x > 3})
    assert left.escape_time == pytest.approx(3)


def test_sympys_functions_keep_their_values():
    x, p = sp.symbols("x p")
    terms = [sp.Abs(x - 1), sp.Max(x, 0.1), sp.Heaviside(x), sp.sign(x), sp.Mod(x, 0.25), 1 / x]
    terms += [sp.ceiling(x), sp.floor(3 * x), sp.atan2(x, 2), sp.erf(x), sp.cot(x), sp.asinh(x)]
    terms += [x ** sp.Rational(-3, 2), sp.cbrt(x), sp.log(x, 3), sp.exp(-x), sp.Float(1 / 3) ** x]
    terms += [sp.Derivative(sp.sin(2 * x), x), -((x + 1) ** 2), sp.Rational(-2, 3) * sp.pi]
    potential = sum((i + 1) * each for i, each in enumerate(terms))
    model = pendula.Model(coordinates=[x], momenta=[p], hamiltonian=p**2 / 2 + potential)
    energy = final_state(model, 1e-3, initial={x: 0.3}).energy
    assert energy == pytest.approx(float(potential.doit().subs(x, 0.3)), rel=1e-12)


@pytest.mark.parametrize("frequency", [0, 2])
def test_sympys_own_special_cases(frequency):
    """The integral has a case for w = 0, and the derivative of Abs has real and imaginary parts."""
    x, w = mechanics.dynamicsymbols("x"), sp.Symbol("w")
    force = (
        sp.integrate(sp.cos(w * t), t)
        + sp.Abs(x).diff(x)
        + sp.Piecewise((1, sp.Eq(w, 0)), (0, True))
    )
    model = pendula.Model(
        coordinates=[x], parameters={w: frequency}, lagrangian=x.diff(t) ** 2 / 2, forces={x: force}
    )
    speed = (1 - np.cos(2)) / 4 + 1 if frequency else 2.5
    assert final_state(model, 1, initial={x: 1}).x_dot == pytest.approx(speed, abs=1e-10)


def test_a_dynamic_symbol_under_let_has_a_derivative():
    x, pivot = mechanics.dynamicsymbols("x u")
    lagrangian = (x + pivot).diff(t) ** 2 / 2
    model = pendula.Model(coordinates=[x], let={pivot: sp.sin(t)}, lagrangian=lagrangian)
    assert final_state(model, 2).x == pytest.approx(2 - np.sin(2), abs=1e-10)


def test_rates_and_momenta_may_have_their_names_in_latex():
    theta, rate, momentum = map(sp.Symbol, [r"\theta", r"\dot{\theta}", r"p_\theta"])
    for keys in {"lagrangian": rate**2 - theta**2}, {"hamiltonian": momentum**2 / 4 + theta**2}:
        end = final_state(pendula.Model(coordinates=[theta], **keys), 1, initial={momentum: 2})
        assert end.theta == pytest.approx(np.sin(1), abs=1e-10)


def test_a_text_is_never_taken_for_a_renamed_symbol():
    x, namesake = sp.symbols("x p_x")
    model = pendula.Model(coordinates=[x], parameters={namesake: 1}, lagrangian="x_dot^2/2")
    assert final_state(model, 1, grid={"p_x": [3]}).x == pytest.approx(3)


def test_shared_parts_are_written_once():
    """Written out, the potential would have 2^60 terms."""
    x = mechanics.dynamicsymbols("x")
    potential, value = x, 0.5
    for _ in range(60):
        sine, cosine = (each(potential, evaluate=False) for each in (sp.sin, sp.cos))
        potential = sp.Add(sine, cosine, evaluate=False)
        value = np.sin(value) + np.cos(value)
    model = pendula.Model(
        coordinates=[x], bodies={"b": {"mass": 1, "at": [x, 0]}}, potential=potential
    )
    assert len(str(model)) < 30_000
    assert final_state(model, 1e-3, initial={x: 0.5}).energy == pytest.approx(value, rel=1e-13)


def test_a_model_is_a_file_for_the_tool_too(tool):
    x, y = mechanics.dynamicsymbols("x y")
    model = pendula.Model(
        coordinates=[x, y],
        let={"speed2": x.diff(t) ** 2 + y.diff(t) ** 2},
        lagrangian="speed2/2",
        constraints=[sp.Eq(x**2 + y**2, 1)],
        initial={x: 1, y: 0, y.diff(t): 1},
    )
    Path("ring.yaml").write_text(str(model))
    Path("study.yaml").write_text("study: trajectory\nmodel: ring.yaml\ntime: 1\npicture: none")
    tool("run", "study.yaml", "-o", "out")
    for end in pendula.open("out").isel(time=-1), final_state(model, 1):
        assert [end.x, end.y] == pytest.approx([np.cos(1), np.sin(1)], abs=1e-9)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (lambda x: sp.Symbol("k") * x, "'k'"),
        (lambda x: sp.Function("V")(x), "the function V(x(t)) has no formula"),
        (lambda x: x.diff(t, 2), "only a first derivative"),
        (lambda x: sp.I * x, "real, finite numbers"),
        (lambda x: sp.besselj(0, x), "besselj"),
        (lambda x: sp.Piecewise((x, ~sp.Symbol("b")), (2, True)), "~b is no comparison"),
    ],
)
def test_what_cannot_be_integrated_is_named(term, message):
    x = mechanics.dynamicsymbols("x")
    with pytest.raises(pendula.InputError, match=re.escape(message)):
        final_state(pendula.Model(coordinates=[x], lagrangian=x.diff(t) ** 2 + term(x)), 1)
