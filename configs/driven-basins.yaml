# The driven pendulum's coexisting attractors. Every point on a boundary borders all their basins.
study: basins
model: driven-pendulum
parameters: {damping: 0.2, torque: 1.66, w: 1}
section: {period: 2*pi/w}
grid:
  theta: {from: -pi, to: pi, count: 400}
  theta_dot: {from: -2, to: 4, count: 400}
time: 3000
