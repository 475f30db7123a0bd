# The example of the Zymplectic article on the double pendulum, by its first method: absolute angles.
# The article measures angles from straight up, and starts at (1.5, 3.2). Ours are from straight
# down: each of its angles is pi less ours, and each of its momenta is minus ours.
study: trajectory
model: double-pendulum
parameters: {l1: 1.5, g: 1}
initial: {q1: pi - 1.5, q2: pi - 3.2}
time: 50
every: 0.025
integrator: {tolerance: 1e-15}
