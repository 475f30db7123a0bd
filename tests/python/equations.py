"""Equations of motion as textbooks give them, for SciPy to check pendula against."""

import numpy as np
from scipy.integrate import solve_ivp

G = 9.81


def double_pendulum(t, y):
    """Unit masses and lengths. The state is the two angles and their rates."""
    q1, q2, rate1, rate2 = y
    c, s = np.cos(q1 - q2), np.sin(q1 - q2)
    torque1 = -(rate2**2) * s - 2 * G * np.sin(q1)
    torque2 = rate1**2 * s - G * np.sin(q2)
    det = 2 - c * c
    return [rate1, rate2, (torque1 - c * torque2) / det, (2 * torque2 - c * torque1) / det]


def with_rates(q1, q2, p1, p2):
    """The double pendulum's state, from its momenta."""
    c = np.cos(q1 - q2)
    return np.array([q1, q2, (p1 - c * p2) / (2 - c * c), (2 * p2 - c * p1) / (2 - c * c)])


def henon_heiles(t, y):
    x, z, px, pz = y
    return [px, pz, -x - 2 * x * z, -z - x * x + z * z]


def solve(equations, start, time, **options):
    return solve_ivp(equations, (0, time), start, "DOP853", rtol=3e-14, atol=1e-15, **options)


def flow(equations, start, time):
    return solve(equations, start, time).y[:, -1]


def flow_jacobian(equations, start, time):
    """By complex steps, which lose no digits."""
    steps = 1e-30j * np.eye(len(start))
    return np.array([flow(equations, start + step, time).imag for step in steps]).T / 1e-30
