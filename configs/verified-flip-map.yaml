# Which cells of the flip-time map can be trusted: each is run twice, independently.
study: flip-time
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 512}
  q2: {from: -pi, to: pi, count: 512}
time: 60
verify: true
