# The flip-time map as the outer bob grows heavier, joined into a film.
study: flip-time
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 256}
  q2: {from: -pi, to: pi, count: 256}
  m2: {from: 0.1, to: 4, count: 30, scale: log, ends: true}
time: 20
animation: mp4
