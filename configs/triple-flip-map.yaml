# How long a triple pendulum, released at rest with its last two rods in line, takes to flip.
study: flip-time
model: triple-pendulum
initial: {q3: q2}
grid:
  q1: {from: -pi, to: pi, count: 768}
  q2: {from: -pi, to: pi, count: 768}
time: 100
