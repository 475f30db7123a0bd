# Lorenz's convection roll, with his own parameters. They give the butterfly attractor.
variables: [x, y, z]
parameters: {sigma: 10, rho: 28, beta: 8/3}
initial: {x: 1, y: 1, z: 1}
equations:
  x: sigma*(y - x)
  y: x*(rho - z) - y
  z: x*y - beta*z
draw: {trace: [x, z]}
time_unit: ""
labels: {x: x, y: y, z: z, sigma: σ, rho: ρ, beta: β, trace_y: z}
