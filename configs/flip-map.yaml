# How long a double pendulum, released at rest, takes to flip.
study: flip-time
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 1024}
  q2: {from: -pi, to: pi, count: 1024}
time: 100
