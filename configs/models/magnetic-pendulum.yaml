# A damped bob on a long string, at the height d above three magnets on the unit circle.
coordinates: [x, y]
parameters: {w: 0.5, d: 0.3, damping: 0.2}
let:
  pull1: 1/sqrt((x - 1)^2 + y^2 + d^2)
  pull2: 1/sqrt((x + 1/2)^2 + (y - sqrt(3)/2)^2 + d^2)
  pull3: 1/sqrt((x + 1/2)^2 + (y + sqrt(3)/2)^2 + d^2)
bodies:
  bob: {mass: 1, at: [x, y]}
potential: w^2*(x^2 + y^2)/2 - pull1 - pull2 - pull3
forces: {x: -damping*x_dot, y: -damping*y_dot}
draw: {trace: bob}
time_unit: ""
labels: {x: x, y: y, w: ω, damping: γ, energy: E}
