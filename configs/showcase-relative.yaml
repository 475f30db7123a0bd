# The example of the Zymplectic article on the double pendulum, by its second method: relative angles.
# The article measures the first angle from straight up, and starts at (1.5, 1.7). Its angles are
# (pi - q1, -q2) in our terms, and each of its momenta is minus ours.
study: trajectory
model: double-pendulum-relative
parameters: {l1: 1.5, g: 1}
initial: {q1: pi - 1.5, q2: 1.5 - 3.2}
time: 50
every: 0.025
integrator: {tolerance: 1e-15}
