# The driven pendulum's ways into chaos: where it is once a period, as the torque grows.
# Where two attractors exist side by side, the two starts may find different ones.
study: poincare
model: driven-pendulum
grid:
  torque: {from: 0.95, to: 1.55, count: 1200}
list: [{theta: 0.2}, {theta: -2}]
section: {period: 2*pi/w, count: 150}
transient: 2000
time: 3500
