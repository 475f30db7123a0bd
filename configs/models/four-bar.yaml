# Three massless links between two ground pivots, l4 apart, with a point mass at each moving joint.
# q1 turns counter-clockwise from +x; q2 and q3 turn clockwise from the link before.
# A torque drives the first link until t_off.
coordinates: [q1, q2, q3]
angles: [q1, q2, q3]
arms: {crank: q1 + pi/2}
parameters: {l1: 0.8, l2: 2, l3: 1, l4: 2, m2: 1, m3: 1, torque: 10, t_off: 2, g: 9.81}
positive: [l1, l2, l3]
initial: {q1: 15 deg}
guess: {q2: 1, q3: 1}
let:
  x2: l1*cos(q1)
  y2: l1*sin(q1)
  x3: x2 + l2*cos(q1 - q2)
  y3: y2 + l2*sin(q1 - q2)
bodies:
  joint2: {mass: m2, at: [x2, y2]}
  joint3: {mass: m3, at: [x3, y3]}
gravity: g
forces: {q1: "if(t < t_off, torque, 0)"}
constraints:
  loop_x: x3 + l3*cos(q1 - q2 - q3) - l4
  loop_y: y3 + l3*sin(q1 - q2 - q3)
draw: {links: [[[0, 0], joint2, joint3, [l4, 0]]], trace: joint3}
labels: {q1: θ₁, q2: θ₂, q3: θ₃, p1: p₁, p2: p₂, p3: p₃, l1: l₁, l2: l₂, l3: l₃, l4: l₄, m2: m₂,
  m3: m₃, torque: τ, energy: E}
