# A Lagrangian descriptor of the Hénon–Heiles system. Its creases are stable manifolds; with a
# negative time they are the unstable ones.
study: measure
model: henon-heiles
initial: {q1: 0, energy: 1/6}
solve_for: p1
grid:
  q2: {from: -0.52, to: 1, count: 592}
  p2: {from: -0.6, to: 0.6, count: 468}
record:
  descriptor: {integral: sqrt(abs(q1_dot)) + sqrt(abs(q2_dot)) + sqrt(abs(q1 + 2*q1*q2)) + sqrt(abs(q2 + q1^2 - q2^2))}
time: 30
