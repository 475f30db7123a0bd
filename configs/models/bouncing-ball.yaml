# A point mass above a floor. With e < 1 its impacts accumulate, and it comes to rest.
coordinates: [y]
parameters: {m: 1, e: 0.8, g: 9.81}
positive: [m]
initial: {y: 1}
bodies:
  ball: {mass: m, at: [0, y]}
gravity: g
contacts:
  floor: {gap: y, restitution: e}
draw: {walls: [{through: [0, 0], normal: [0, 1]}]}
labels: {y: y, p_y: p, energy: E}
