# The basins of Duffing's oscillator: a small and a large swing in each of its wells.
study: basins
model: duffing
section: {period: 2*pi/w}
grid:
  x: {from: -2, to: 2, count: 500}
  x_dot: {from: -2, to: 2, count: 500}
time: 2000
