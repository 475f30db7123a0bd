# How Duffing's attractors come and go as the force grows, and the share of the starts that each gets.
study: basins
model: duffing
section: {period: 2*pi/w}
grid:
  force: {from: 0.02, to: 0.3, count: 57, ends: true}
random: {count: 1000, seed: 1, x: {from: -2, to: 2}, x_dot: {from: -2, to: 2}}
time: 2000
