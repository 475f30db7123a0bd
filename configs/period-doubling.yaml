# The driven pendulum's orbits of one period as the torque grows, up to the first period doubling.
study: periodic-orbits
model: driven-pendulum
section: {period: 2*pi/w}
parameters: {torque: 1.05}
grid:
  theta: {from: -pi, to: pi, count: 16}
  p_theta: {from: -2, to: 2.5, count: 16}
time: 10
follow: {torque: {to: 1.1, count: 50}}
