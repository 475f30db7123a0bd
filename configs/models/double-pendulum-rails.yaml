# A double pendulum whose top runs on the rail y = ka x^2, and whose tip on y = -h + kb x^2.
# q1 is measured from straight down, and q2 from the first rod.
coordinates: [x, y, q1, q2]
angles: [q1, q2]
arms: {inner: q1, outer: q1 + q2}
parameters: {m0: 1, m1: 1, m2: 1, l1: 1, l2: 1, ka: 0, kb: 0.25, h: 1.5, g: 9.81}
positive: [l1, l2]
initial: {x: 0.5, q1: pi/3}
guess: {y: 0, q2: -1.5}
let:
  x1: x + l1*sin(q1)
  y1: y - l1*cos(q1)
  x2: x1 + l2*sin(q1 + q2)
  y2: y1 - l2*cos(q1 + q2)
bodies:
  top: {mass: m0, at: [x, y]}
  middle: {mass: m1, at: [x1, y1]}
  tip: {mass: m2, at: [x2, y2]}
gravity: g
constraints:
  rail_a: y - ka*x^2
  rail_b: y2 + h - kb*x2^2
draw:
  links: [[top, middle, tip]]
  curves:
    - {at: [s, ka*s^2], from: -1.25*(l1 + l2), to: 1.25*(l1 + l2)}
    - {at: [s, kb*s^2 - h], from: -(l1 + l2), to: l1 + l2}
  trace: middle
labels: {x: x, y: y, q1: θ₁, q2: θ₂, p1: p₁, p2: p₂, m0: m₀, m1: m₁, m2: m₂, l1: l₁, l2: l₂,
  ka: k_a, kb: k_b, energy: E}
