# Energy errors over a long time: round-off alone, a bounded error, and a drift.
# The start is the regular case of Antoñana, Makazaga and Murua (2017), perturbed 128 times.
study: energy
model: double-pendulum-relative
parameters: {g: 9.8}
initial: {q2: -1.1, p1: 2.7746, p2: 2.7746}
random: {count: 128, q1: {mean: 1.1, sigma: 2^-20}}
time: 4096
integrators:
  gauss-12: {method: gauss, order: 12, step: 2^-7}
  gauss-4: {method: gauss, order: 4, step: 2^-7}
  tao-4: {method: tao, order: 4, step: 2^-9, omega: 100}
  rk4: {method: rk4, step: 2^-7}
