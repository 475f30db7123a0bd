"""Models of `variables` and `equations`, against closed forms, SciPy and published figures."""

import numpy as np
import pendula
import pytest
import sympy
from equations import flow, flow_jacobian, solve


def lorenz(t, y):
    return [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]]


START = np.array([1.0, 1, 1])


def test_a_trajectory_has_the_variables_and_no_energy():
    found = pendula.run(study="trajectory", model="lorenz", time=3, jacobian=True)
    end = [found[name][-1] for name in "xyz"]
    np.testing.assert_allclose(end, flow(lorenz, START, 3), atol=1e-8)
    np.testing.assert_allclose(found.z_dot[-1], lorenz(3, end)[2], atol=1e-12)
    np.testing.assert_allclose(found.jacobian, flow_jacobian(lorenz, START, 3), atol=1e-8)
    assert not [name for name in found.variables if "energy" in name or name.startswith("p_")]


@pytest.mark.parametrize("time", [2, -0.5])
@pytest.mark.parametrize("integrator", [{}, {"method": "rk4", "step": 1e-3}])
def test_one_variable_that_depends_on_the_time(time, integrator):
    model = {"variables": ["u"], "equations": {"u": "u*(1 - u)*cos(t)"}, "initial": {"u": 0.2}}
    found = pendula.run(study="trajectory", model=model, time=time, integrator=integrator)
    np.testing.assert_allclose(found.u, 1 / (1 + 4 * np.exp(-np.sin(found.time))), atol=1e-10)


def test_lorenzs_spectrum_and_dimension():
    found = pendula.run("lorenz-spectrum")
    spectrum = found.spectrum.mean("member")
    np.testing.assert_allclose(spectrum, [0.906, 0, -14.572], atol=2e-3)
    np.testing.assert_allclose(found.spectrum.sum("index"), -41 / 3, atol=1e-8)
    assert found.kaplan_yorke_dimension.mean().item() == pytest.approx(2.062, abs=1e-3)
    assert (found.chaotic == 1).all()


def test_a_section_and_an_exit():
    def height(t, y):
        return y[2] - 27

    height.direction = 1
    truth = solve(lorenz, START, 5, events=height)
    keys = {"model": "lorenz", "time": 5}
    found = pendula.run(study="poincare", section={"surface": "z - 27", "count": 5}, **keys)
    np.testing.assert_allclose(
        np.transpose([found.x, found.y]), truth.y_events[0][:5, :2], atol=1e-7
    )
    assert found.section_axes == "x y"
    found = pendula.run(study="escape-time", exits={"up": "z > 27"}, **keys)
    assert found.escape_time.item() == pytest.approx(truth.t_events[0][0], abs=1e-10)


def test_lorenzs_shortest_periodic_orbit():
    """Viswanath, Nonlinearity 16 (2003), has its period and its multiplier."""
    found = pendula.run(
        study="periodic-orbits",
        model="lorenz",
        section={"surface": "z - 27", "direction": "down"},
        initial={"x": -2.1, "y": 2, "z": 27},
        returns=2,
        time=5,
    )
    assert found.period.item() == pytest.approx(1.5586522107162, abs=1e-11)
    np.testing.assert_allclose(found.multiplier_real[0], [4.712947, 1, 0], atol=1e-6)


def test_a_relay_slides_along_its_switch():
    model = {"variables": ["x", "y"], "equations": {"x": "y - sign(x)", "y": "0.1"}}
    found = pendula.run(study="trajectory", model=model, initial={"x": 0.95}, time=15, samples=31)
    t = found.time
    expected = np.where(t < 10, np.maximum(0.95 - t + t**2 / 20, 0), (t - 10) ** 2 / 20)
    np.testing.assert_allclose(found.x, expected, atol=1e-10)


def test_sympy_and_opencl():
    x, y, rate = sympy.symbols(r"x y \omega")
    model = pendula.Model(variables=[x, y], parameters={rate: 2}, equations={x: rate * y, y: -x})
    keys = {"study": "measure", "model": model, "initial": {"x": 1}, "time": 3}
    found = pendula.run(**keys, record={"end": "x"}, device="cpu")
    assert found.end.item() == pytest.approx(np.cos(3 * np.sqrt(2)), abs=1e-9)
    assert pendula.run(**keys, record={"end": "x"}, device="opencl").end == found.end


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"study": "energy"}, "has no energy"),
        ({"initial": {"energy": 1}}, "has no energy"),
        ({"initial": {"x_dot": 1}}, "rates follow from its variables"),
        ({"random": {"count": 3, "within": "shell"}}, "no energy"),
        ({"record": {"E": "energy"}}, "unknown name 'energy'"),
        ({"integrator": {"method": "gauss"}}, "use adaptive or rk4"),
        ({"model": {"variables": ["x", "y"], "equations": {"x": "y"}}}, "y has no equation"),
        ({"model": {"variables": ["x"], "equations": {"x_dot": "x"}}}, "write 'x' for 'x_dot'"),
        ({"model": {"variables": ["x"], "equations": {"x": "x_dot"}}}, "uses a rate"),
        ({"model": {"variables": ["x"], "hamiltonian": "x"}}, "keep to one kind"),
        ({"model": {"variables": ["x"]}}, "needs both"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(pendula.InputError, match=message):
        pendula.run(**({"study": "trajectory", "model": "lorenz", "time": 1} | changes))
