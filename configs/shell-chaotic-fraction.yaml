# The chaotic share of each energy shell of the double pendulum. Small swings are regular, and so is
# whirling so fast that gravity hardly matters. Heights count from rest, for a logarithmic axis.
study: lyapunov
model:
  coordinates: [q1, q2]
  angles: [q1, q2]
  parameters: {g: 9.81}
  bodies:
    inner: {mass: 1, at: [sin(q1), 1 - cos(q1)]}
    outer: {mass: 1, at: [sin(q1) + sin(q2), 2 - cos(q1) - cos(q2)]}
  gravity: g
grid:
  energy: {from: 2, to: 20000, count: 29, ends: true, scale: log}
random: {count: 200, seed: 1, within: shell}
time: 200
