# The magnet over which a pendulum comes to rest, by where it was released.
study: basins
model: magnetic-pendulum
grid:
  x: {from: -4, to: 4, count: 1024}
  y: {from: -4, to: 4, count: 1024}
time: 500
integrator: {tolerance: 1e-4}
