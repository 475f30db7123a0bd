# The orbits of the Hénon–Heiles system that close after one crossing of the section q1 = 0.
study: periodic-orbits
model: henon-heiles
section: {surface: q1}
initial: {q1: 0, energy: 1/8}
solve_for: p1
grid:
  q2: {from: -0.45, to: 0.65, count: 16}
  p2: {from: -0.5, to: 0.5, count: 16}
time: 50
