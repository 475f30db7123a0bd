# A Poincaré section of the double pendulum, at an energy where order and chaos share the plane.
study: poincare
model: double-pendulum
initial: {q1: 0, energy: -14}
solve_for: p1
grid:
  q2: {from: -1.8, to: 1.8, count: 12}
  p2: {from: -5, to: 5, count: 10}
section: {surface: q1, direction: up, count: 2000}
time: 10000
