# Kapitza's pendulum stands upright: how long it lasts there, against its pivot's stroke and rate.
# It needs (a w)^2 > 2 g l, but too long a stroke throws it over again.
study: escape-time
model: kapitza-pendulum
initial: {theta: pi - 0.05}
grid:
  a: {from: 0, to: 0.7, count: 512}
  w: {from: 0, to: 60, count: 512}
exits:
  right: theta < pi/2
  left: theta > 3*pi/2
time: 10
