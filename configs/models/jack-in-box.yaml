# A cross, l_jack from tip to tip, loose in a square box that a torque spins and a force holds up.
# Walls and corners count counter-clockwise from their body's own +x axis.
coordinates: [xb, yb, thb, xj, yj, thj]
angles: [thb, thj]
arms: {box: thb, jack: thj}
parameters: {m_box: 50, l_box: 4, m_jack: 1, l_jack: 1, torque: 500, e: 1, g: 9.81}
positive: [m_box, l_box, m_jack, l_jack]
initial: {thj: 0.3}
let:
  # In the box's frame: the jack's centre, its first arm, and then each corner.
  u: (xj - xb)*cos(thb) + (yj - yb)*sin(thb)
  v: (yj - yb)*cos(thb) - (xj - xb)*sin(thb)
  a: l_jack/2*cos(thj - thb)
  b: l_jack/2*sin(thj - thb)
  u0: u + a
  v0: v + b
  u1: u - b
  v1: v + a
  u2: u - a
  v2: v - b
  u3: u + b
  v3: v - a
bodies:
  box: {mass: m_box, at: [xb, yb], inertia: m_box*l_box^2, angle: thb}
  jack: {mass: m_jack, at: [xj, yj], inertia: m_jack*l_jack^2, angle: thj}
gravity: g
forces: {yb: m_box*g, thb: torque}
contacts:
  wall0_corner0: {gap: l_box/2 - u0, restitution: e}
  wall0_corner1: {gap: l_box/2 - u1, restitution: e}
  wall0_corner2: {gap: l_box/2 - u2, restitution: e}
  wall0_corner3: {gap: l_box/2 - u3, restitution: e}
  wall1_corner0: {gap: l_box/2 - v0, restitution: e}
  wall1_corner1: {gap: l_box/2 - v1, restitution: e}
  wall1_corner2: {gap: l_box/2 - v2, restitution: e}
  wall1_corner3: {gap: l_box/2 - v3, restitution: e}
  wall2_corner0: {gap: l_box/2 + u0, restitution: e}
  wall2_corner1: {gap: l_box/2 + u1, restitution: e}
  wall2_corner2: {gap: l_box/2 + u2, restitution: e}
  wall2_corner3: {gap: l_box/2 + u3, restitution: e}
  wall3_corner0: {gap: l_box/2 + v0, restitution: e}
  wall3_corner1: {gap: l_box/2 + v1, restitution: e}
  wall3_corner2: {gap: l_box/2 + v2, restitution: e}
  wall3_corner3: {gap: l_box/2 + v3, restitution: e}
draw:
  polygons:
    - body: box
      points: [[l_box/2, l_box/2], [-l_box/2, l_box/2], [-l_box/2, -l_box/2], [l_box/2, -l_box/2]]
  links:
    - {body: jack, points: [[-l_jack/2, 0], [l_jack/2, 0]]}
    - {body: jack, points: [[0, -l_jack/2], [0, l_jack/2]]}
  trace: jack
  follow: box
labels: {xb: x_box, yb: y_box, thb: θ_box, xj: x_jack, yj: y_jack, thj: θ_jack, torque: τ,
  energy: E}
