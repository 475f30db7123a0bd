# How each indicator of chaos converges, on a regular and a chaotic orbit of the double pendulum.
study: lyapunov
model: double-pendulum
indicators: [lyapunov, spectrum, ftle, sali, gali, megno]
list:
  - {q1: 0.7, q2: 0.9}
  - {q1: 2, q2: 2}
time: 2000
