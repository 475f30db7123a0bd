# Five double pendulums that start a thousandth of a radian apart, as a film.
study: trajectory
model: double-pendulum
initial: {q2: 2}
grid:
  q1: {values: [2, 2.001, 2.002, 2.003, 2.004]}
time: 15
every: 1/240
animation: mp4
picture: {fps: 60}
