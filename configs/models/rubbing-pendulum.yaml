# A double pendulum with dry friction in both joints. Each friction is a torque, whatever the load.
coordinates: [q1, q2]
angles: [q1, q2]
arms: {inner: q1, outer: q2}
parameters: {m1: 1, m2: 1, l1: 1, l2: 1, g: 9.81, friction1: 0.2, friction2: 0.2}
positive: [m1, m2, l1, l2]
let:
  at_pivot: friction1*sign(q1_dot)
  at_elbow: friction2*sign(q2_dot - q1_dot)
bodies:
  inner: {mass: m1, at: [l1*sin(q1), -l1*cos(q1)]}
  outer: {mass: m2, at: [l1*sin(q1) + l2*sin(q2), -l1*cos(q1) - l2*cos(q2)]}
gravity: g
forces: {q1: at_elbow - at_pivot, q2: -at_elbow}
draw: {links: [[[0, 0], inner], [inner, outer]], trace: outer}
labels: {q1: θ₁, q2: θ₂, p1: p₁, p2: p₂, m1: m₁, m2: m₂, l1: l₁, l2: l₂, friction1: τ₁,
  friction2: τ₂, energy: E}
