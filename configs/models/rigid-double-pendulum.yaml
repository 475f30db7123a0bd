# Two rigid links of any inertia, with the second angle measured from the first link.
# Each link has its mass at its midpoint, and the inertia J about that point.
coordinates: [q1, q2]
angles: [q1, q2]
arms: {inner: q1, outer: q1 + q2}
parameters: {m1: 1, m2: 1, l1: 1, l2: 1, J1: 1/12, J2: 1/12, g: 9.81}
positive: [m1, m2, l1, l2]
initial: {q1: pi/2}
let:
  x1: l1*sin(q1)
  y1: -l1*cos(q1)
  x2: x1 + l2*sin(q1 + q2)
  y2: y1 - l2*cos(q1 + q2)
bodies:
  link1: {mass: m1, at: [x1/2, y1/2], inertia: J1, angle: q1}
  link2: {mass: m2, at: [(x1 + x2)/2, (y1 + y2)/2], inertia: J2, angle: q1 + q2}
gravity: g
draw: {links: [[[0, 0], [x1, y1], [x2, y2]]], trace: [x2, y2]}
labels: {q1: θ₁, q2: θ₂, p1: p₁, p2: p₂, m1: m₁, m2: m₂, l1: l₁, l2: l₂, J1: J₁, J2: J₂, energy: E}
