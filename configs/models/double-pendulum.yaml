# Two point masses on massless rods, with both angles measured from straight down.
coordinates: [q1, q2]
angles: [q1, q2]
arms: {inner: q1, outer: q2}
parameters: {m1: 1, m2: 1, l1: 1, l2: 1, g: 9.81}
positive: [m1, m2, l1, l2]
let:
  x1: l1*sin(q1)
  y1: -l1*cos(q1)
bodies:
  bob1: {mass: m1, at: [x1, y1]}
  bob2: {mass: m2, at: [x1 + l2*sin(q2), y1 - l2*cos(q2)]}
gravity: g
draw: {links: [[[0, 0], bob1, bob2]], trace: bob2}
labels: {q1: θ₁, q2: θ₂, p1: p₁, p2: p₂, m1: m₁, m2: m₂, l1: l₁, l2: l₂, energy: E}
