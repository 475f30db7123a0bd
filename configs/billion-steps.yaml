# A billion steps, with no drift of the energy. It takes about a quarter of an hour.
study: energy
model: double-pendulum-relative
parameters: {g: 9.8}
initial: {q2: -1.1, p1: 2.7746, p2: 2.7746}
random: {count: 4, q1: {mean: 1.1, sigma: 2^-20}}
integrator: {order: 8, step: 2^-9}
time: 2^21
