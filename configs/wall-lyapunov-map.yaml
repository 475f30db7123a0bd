# Chaos across impacts: the largest exponent of the wall pendulum, with its last rod released in line
# with the second. Starts that lie behind the wall have no initial state.
study: lyapunov
model: triple-pendulum-wall
initial: {q3: 0}
grid:
  q1: {from: -pi/2, to: pi, count: 160}
  q2: {from: -pi, to: pi, count: 160}
time: 10
integrator: {tolerance: 1e-9}
