# The orbit about the double pendulum's down-up saddle, and the tangle of its two manifolds.
study: periodic-orbits
model: double-pendulum
section: {surface: q1}
initial: {q1: 0, q2: pi, q2_dot: 0.69, energy: -9}
solve_for: p1
time: 5
manifolds: {time: 9, points: 15000}
