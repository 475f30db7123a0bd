# Where the double pendulum is chaotic: the largest Lyapunov exponent of each start at rest.
study: lyapunov
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 256}
  q2: {from: -pi, to: pi, count: 256}
time: 60
