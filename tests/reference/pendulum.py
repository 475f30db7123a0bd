"""The double pendulum by heyoka's Taylor method: a truth that shares no code with pendula.

With C = cos(q1 - q2) and angular velocities w, both kinds of pendulum have

    L = a w1^2 / 2 + b C w1 w2 + c w2^2 / 2 + A cos q1 + B cos q2.

heyoka controls one norm of the whole state, so the momenta are held as p1 / a and p2 / c. They are
then rates, whatever the units of mass and length.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import heyoka as hy
import numpy as np
from numpy.typing import NDArray

Extended = np.longdouble
Array = NDArray[Any]
Equations = list[tuple[hy.expression, hy.expression]]

PI = np.arccos(Extended(-1))
Q1, Q2, U1, U2 = hy.make_vars("q1", "q2", "u1", "u2")
# b / a, b / c, A / a and B / c; then, for each arm, the multiple of 2 pi nearest its start.
B1, B2, G1, G2, CENTRE1, CENTRE2 = (hy.par[i] for i in range(6))


@dataclass(frozen=True)
class Start:
    """A pendulum of point masses, or of uniform rods if `compound`, and its state at t = 0."""

    m1: float = 1
    m2: float = 1
    l1: float = 1
    l2: float = 1
    g: float = 9.81
    q1: float = 0
    q2: float = 0
    p1: float = 0
    p2: float = 0
    compound: bool = False

    def constants(self) -> Array:
        """a, b, c, A and B."""
        m1, m2, l1, l2, g = np.array([self.m1, self.m2, self.l1, self.l2, self.g], Extended)
        second, first = (3, 2) if self.compound else (1, 1)  # what divides a link's moments
        inertia = [(m1 / second + m2) * l1**2, m2 * l1 * l2 / first, m2 * l2**2 / second]
        return np.array([*inertia, (m1 / first + m2) * g * l1, m2 * g * l2 / first])

    def parameters(self) -> Array:
        a, b, c, weight1, weight2 = self.constants()
        centres = 2 * PI * np.round(np.array([self.q1, self.q2]) / (2 * PI))
        return np.array([b / a, b / c, weight1 / a, weight2 / c, *centres])

    def state(self) -> Array:
        a, _, c, _, _ = self.constants()
        return np.array([self.q1, self.q2, self.p1 / a, self.p2 / c])

    def rates(self, state: Array) -> Array:
        b1, b2 = self.parameters()[:2]
        return np.array(solve_inertia(b1, b2, np.cos(state[0] - state[1]), state[2], state[3]))

    def can_flip(self) -> bool:
        """Whether the energy would let either arm stand upright."""
        *_, weight1, weight2 = self.constants()
        w1, w2 = self.rates(self.state())
        potential = -weight1 * np.cos(self.q1) - weight2 * np.cos(self.q2)
        return bool((self.p1 * w1 + self.p2 * w2) / 2 + potential >= -abs(weight1 - weight2))


def solve_inertia(b1: Any, b2: Any, cosine: Any, first: Any, second: Any) -> tuple[Any, Any]:
    """The x with x1 + b1 C x2 = first and x2 + b2 C x1 = second, in numbers or expressions."""
    x1 = (first - b1 * cosine * second) / (1.0 - b1 * b2 * cosine**2)
    return x1, second - b2 * cosine * x1


def hamilton() -> Equations:
    """Here u is (p1 / a, p2 / c)."""
    w1, w2 = solve_inertia(B1, B2, hy.cos(Q1 - Q2), U1, U2)
    coupling = hy.sin(Q1 - Q2) * w1 * w2
    force1, force2 = -B1 * coupling - G1 * hy.sin(Q1), B2 * coupling - G2 * hy.sin(Q2)
    return [(Q1, w1), (Q2, w2), (U1, force1), (U2, force2)]


def lagrange() -> Equations:
    """Here u is (w1, w2)."""
    force1 = -B1 * hy.sin(Q1 - Q2) * U2**2 - G1 * hy.sin(Q1)
    force2 = B2 * hy.sin(Q1 - Q2) * U1**2 - G2 * hy.sin(Q2)
    change1, change2 = solve_inertia(B1, B2, hy.cos(Q1 - Q2), force1, force2)
    return [(Q1, U1), (Q2, U2), (U1, change1), (U2, change2)]


class Flip(NamedTuple):
    time: Any  # inf if there is none
    arm: int  # 1, 2, or 0 for none


class FlipFinder:
    """Integrates until an arm's angle crosses an odd multiple of pi."""

    def __init__(self, equations: Equations, number: Callable[[Any], Any] = Extended) -> None:
        upright = [(Q1 - CENTRE1) ** 2, (Q2 - CENTRE2) ** 2]
        events = [hy.t_event(e - hy.expression(number(PI**2)), fp_type=number) for e in upright]
        state = np.array([number(0)] * 4)
        self.taylor = hy.taylor_adaptive(equations, state, t_events=events, fp_type=number)
        self.number = number

    def first(self, parameters: Array, state: Array, until: float) -> Flip:
        self.taylor.time = self.number(0)
        self.taylor.pars[:] = parameters
        self.taylor.state[:] = state
        self.taylor.reset_cooldowns()
        return self.next(until)

    def next(self, until: float) -> Flip:
        outcome = self.taylor.propagate_until(self.number(until))[0]
        if outcome == hy.taylor_outcome.time_limit:
            return Flip(np.inf, 0)
        arm = -int(outcome)  # terminal event i ends a run with the outcome -i - 1
        if arm not in (1, 2):
            raise ArithmeticError(f"heyoka stopped with {outcome}")
        return Flip(self.taylor.time, arm)


def cell_centres(low: float, high: float, count: int) -> Array:
    return (low + high) / 2 + (2 * np.arange(count) + 1 - count) / count * ((high - low) / 2)


def flip_times_from_rest(q1: Array, q2: Array, until: float) -> Array:
    """The default pendulum's flip times, computed in extended precision."""
    finder = FlipFinder(lagrange())
    starts = [Start(q1=x, q2=y) for x, y in zip(q1.flat, q2.flat, strict=True)]
    times = [
        finder.first(start.parameters(), start.state(), until).time if start.can_flip() else np.inf
        for start in starts
    ]
    return np.array(times, float).reshape(q1.shape)
