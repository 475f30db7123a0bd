"""The shipped examples of stability charts, recorded quantities and shells, against SciPy."""

import numpy as np
import pendula
from equations import henon_heiles, solve
from scipy.integrate import solve_ivp
from scipy.special import mathieu_a, mathieu_b


def test_mathieus_chart_has_scipys_tongues():
    chart = pendula.run("mathieu-chart", grid={"q": {"count": 150}, "a": {"count": 150}})
    a, q = chart.a.values[:, None], chart.q.values
    bands = [(mathieu_a(n, q), mathieu_b(n + 1, q)) for n in range(6)]
    stable = np.any([(low < a) & (a < high) for low, high in bands], axis=0)
    assert 0.2 < stable.mean() < 0.8
    np.testing.assert_array_equal(chart.stable.transpose("a", "q"), stable)


def test_the_lagrangian_descriptor_and_its_mirror_image_in_time():
    small = {"grid": {"q2": {"count": 6}, "p2": {"count": 4}}, "integrator": {"tolerance": 1e-12}}
    found = pendula.run("lagrangian-descriptor", **small)
    backwards = pendula.run("lagrangian-descriptor", **small, time=-30)
    assert np.isfinite(found.descriptor).sum() > 10
    mirrored = backwards.descriptor.isel(p2=slice(None, None, -1))
    np.testing.assert_allclose(mirrored.values, found.descriptor.values, rtol=1e-9)

    def with_descriptor(t, y):
        field = henon_heiles(t, y[:4])
        return [*field, np.sqrt(np.abs(field)).sum()]

    member = found.isel(q2=2, p2=1)
    q2, p2 = member.q2.item(), member.p2.item()
    p1 = np.sqrt(1 / 3 - p2**2 - q2**2 + 2 * q2**3 / 3)
    truth = solve(with_descriptor, [0, q2, p1, p2, 0], 30).y[4, -1]
    np.testing.assert_allclose(member.descriptor, truth, rtol=1e-9)


def test_the_fput_chain_returns_to_its_first_mode():
    found = pendula.run("fput-recurrence")
    shape = np.sqrt(2 / 33) * np.sin(np.arange(1, 33) * np.pi / 33)
    frequency = 2 * np.sin(np.pi / 66)

    def chain(t, y):
        stretch = np.diff(y[:32], prepend=0, append=0)
        return np.concatenate([y[32:], np.diff(stretch + stretch**2 / 4)])

    start = np.concatenate([shape / np.sqrt(2 / 33), np.zeros(32)])
    truth = solve_ivp(chain, (0, 12000), start, "DOP853", found.time, rtol=1e-8, atol=1e-10).y
    energy = ((shape @ truth[32:]) ** 2 + (frequency * shape @ truth[:32]) ** 2) / 2
    share = found.E1 / energy[0]
    np.testing.assert_allclose(share, energy / energy[0], atol=1e-5)
    # Fermi, Pasta and Ulam saw the return after about 157 periods.
    assert share.min() < 0.1
    late = share.where(found.time > 5000)
    assert late.max() > 0.97
    assert 150 < late.idxmax() * frequency / (2 * np.pi) < 165


def test_the_double_pendulums_shells_are_regular_then_chaotic_then_regular():
    found = pendula.run(
        "shell-chaotic-fraction", grid={"energy": {"count": 5}}, random={"count": 40}
    )
    assert (found.status == 0).all()
    share = found.chaotic.mean("member")
    assert share[0] == 0
    assert share.max() > 0.8
    assert share[-1] < 0.15
