# Two uniform rods, with both angles measured from straight down.
coordinates: [q1, q2]
angles: [q1, q2]
arms: {inner: q1, outer: q2}
parameters: {m1: 1, m2: 1, l1: 1, l2: 1, g: 9.81}
positive: [m1, m2, l1, l2]
let:
  x1: l1*sin(q1)
  y1: -l1*cos(q1)
  x2: x1 + l2*sin(q2)
  y2: y1 - l2*cos(q2)
bodies:
  rod1: {mass: m1, at: [x1/2, y1/2], inertia: m1*l1^2/12, angle: q1}
  rod2: {mass: m2, at: [(x1 + x2)/2, (y1 + y2)/2], inertia: m2*l2^2/12, angle: q2}
gravity: g
draw: {links: [[[0, 0], [x1, y1], [x2, y2]]], trace: [x2, y2]}
labels: {q1: θ₁, q2: θ₂, p1: p₁, p2: p₂, m1: m₁, m2: m₂, l1: l₁, l2: l₂, energy: E}
