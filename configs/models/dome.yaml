# A point mass that slides from the top of a dome of radius R, until the dome would have to pull.
coordinates: [x, y]
parameters: {m: 1, R: 1, e: 0, g: 9.81}
positive: [m, R]
initial: {x: 0, y: R, x_dot: 0.5}
bodies:
  bead: {mass: m, at: [x, y]}
gravity: g
contacts:
  dome: {gap: sqrt(x^2 + y^2) - R, restitution: e}
draw: {curves: [{at: [R*cos(s), R*sin(s)], from: 0, to: 2*pi, filled: true}]}
labels: {x: x, y: y, energy: E}
