# Heyl's fractal: how long two equal uniform rods, released at rest, take to flip.
# With g = 1, times are in his unit of sqrt(l/g). No flip is possible where 3 cos q1 + cos q2 > 2.
study: flip-time
model: compound-double-pendulum
parameters: {g: 1}
grid:
  q1: {from: -3, to: 3, count: 512}
  q2: {from: -3, to: 3, count: 512}
time: 10000
picture: {bands: [10, 100, 1000, 10000]}
