# The double pendulum's two normal modes, from small swings up to where they are no longer stable.
study: periodic-orbits
model: double-pendulum
section: {surface: q1}
initial: {q1: 0, energy: -29.42}
solve_for: p1
grid:
  p2: {from: -0.12, to: 0.12, count: 8}
time: 20
follow: {energy: {to: 15, count: 100}}
