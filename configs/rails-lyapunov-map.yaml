# Chaos along constraints: the largest exponent of the pendulum on two rails, released at rest.
# Where the tip cannot reach its rail there is no initial state.
study: lyapunov
model: double-pendulum-rails
grid:
  x: {from: -3, to: 3, count: 160}
  q1: {from: -pi, to: pi, count: 160}
time: 20
integrator: {tolerance: 1e-9}
