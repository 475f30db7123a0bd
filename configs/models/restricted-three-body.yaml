# A massless body beside two that circle each other, in the frame that turns with them.
# With equal masses, mu = 1/2, this is the Copenhagen problem.
coordinates: [x, y]
parameters: {mu: 0.5}
initial: {x: 0.1, y: 0.6}
let:
  r1: sqrt((x + mu)^2 + y^2)
  r2: sqrt((x - 1 + mu)^2 + y^2)
hamiltonian: (p_x^2 + p_y^2)/2 + y*p_x - x*p_y - (1 - mu)/r1 - mu/r2
draw: {trace: [x, y]}
time_unit: ""
labels: {x: x, y: y, mu: μ, energy: E}
