# Three point masses on massless rods. The last, and only the last, hits a wall at x = 0.
# q1 is measured from straight down, and each other angle from the rod before.
coordinates: [q1, q2, q3]
angles: [q1, q2, q3]
arms: {inner: q1, middle: q1 + q2, outer: q1 + q2 + q3}
parameters: {m1: 1, m2: 1, m3: 1, l1: 1, l2: 1, l3: 1, e: 1, g: 9.81}
positive: [m1, m2, m3, l1, l2, l3]
initial: {q1: pi/3, q2: pi/3, q3: -pi/3}
let:
  x1: l1*sin(q1)
  y1: -l1*cos(q1)
  x2: x1 + l2*sin(q1 + q2)
  y2: y1 - l2*cos(q1 + q2)
  x3: x2 + l3*sin(q1 + q2 + q3)
  y3: y2 - l3*cos(q1 + q2 + q3)
bodies:
  bob1: {mass: m1, at: [x1, y1]}
  bob2: {mass: m2, at: [x2, y2]}
  bob3: {mass: m3, at: [x3, y3]}
gravity: g
contacts:
  wall: {gap: x3, restitution: e}
draw:
  links: [[[0, 0], bob1, bob2, bob3]]
  walls: [{through: [0, 0], normal: [1, 0]}]
  trace: bob3
labels: {q1: θ₁, q2: θ₂, q3: θ₃, p1: p₁, p2: p₂, p3: p₃, m1: m₁, m2: m₂, m3: m₃, l1: l₁, l2: l₂,
  l3: l₃, energy: E}
