"""Flip times as most people write them: a compiled RK4 loop, and SciPy's DOP853 with events."""

from math import cos, pi, sin
from typing import Any

import numba
import numpy as np
from pendulum import Array, Start
from scipy.integrate import solve_ivp

G = Start().g
State = tuple[float, float, float, float]


def jit(function: Any, fastmath: bool = True) -> Any:
    return numba.njit(function, fastmath=fastmath)


def slope(y: State) -> State:
    """Of the angles and angular velocities, by way of the rods' tensions."""
    q1, q2, w1, w2 = y
    s, c, radial = sin(q1 - q2), cos(q1 - q2), w1 * w1 + G * cos(q1)
    outer = (w2 * w2 + c * radial) / (2 - c * c)
    return w1, w2, -G * sin(q1) - s * outer, s * (radial + c * outer)


def can_flip(q1: float, q2: float) -> bool:
    return 2 * cos(q1) + cos(q2) <= 1


def moved(y: State, span: float, k: State) -> State:
    return y[0] + span * k[0], y[1] + span * k[1], y[2] + span * k[2], y[3] + span * k[3]


fast_slope, fast_can_flip, fast_moved = map(jit, (slope, can_flip, moved))


def rk4_step(y: State, h: float) -> State:
    k1 = fast_slope(y)
    k2 = fast_slope(fast_moved(y, h / 2, k1))
    k3 = fast_slope(fast_moved(y, h / 2, k2))
    k4 = fast_slope(fast_moved(y, h, k3))
    end: State = fast_moved(y, h / 6, fast_moved(fast_moved(k1, 1.0, k4), 2.0, k2))
    end = fast_moved(end, h / 3, k3)
    return end


fast_step = jit(rk4_step)


def rk4_flip_times(q1: Array, q2: Array, until: float, step: float) -> Array:
    times = np.full(q1.size, np.inf)
    for cell in range(q1.size):
        y = q1[cell], q2[cell], 0.0, 0.0
        for taken in range(int(until / step) if fast_can_flip(q1[cell], q2[cell]) else 0):
            end = fast_step(y, step)
            if max(abs(end[0]), abs(end[1])) > pi:
                arm, part = int(abs(end[1]) > pi), step
                for _ in range(4):  # Newton's method on partial steps
                    part -= (end[arm] - np.copysign(pi, end[arm])) / end[2 + arm]
                    end = fast_step(y, part)
                times[cell] = taken * step + part
                break
            y = end
    return times


numba_flip_times = jit(rk4_flip_times, fastmath=False)  # it needs infinity


class Upright:
    terminal = True

    def __init__(self, arm: int) -> None:
        self.arm = arm

    def __call__(self, _: float, y: Array) -> float:
        return float(y[self.arm] ** 2 - pi**2)


def scipy_flip_times(q1: Array, q2: Array, until: float, tolerance: float) -> Array:
    def flip_time(a: float, b: float) -> float:
        found = solve_ivp(
            lambda _, y: slope(y.tolist()),
            (0, until),
            [a, b, 0, 0],
            "DOP853",
            events=[Upright(0), Upright(1)],
            rtol=tolerance,
            atol=tolerance,
        )
        return float(found.t[-1]) if found.status == 1 else np.inf

    return np.array(
        [flip_time(a, b) if can_flip(a, b) else np.inf for a, b in zip(q1, q2, strict=True)]
    )
