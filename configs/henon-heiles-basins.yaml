# By which of three channels, and when, a star leaves Hénon and Heiles' galaxy.
# Each starts on the axis q1 = 0, moving to the right, with an energy above the saddles' 1/6.
study: escape-time
model: henon-heiles
initial: {q1: 0, energy: 0.2}
solve_for: p1
grid:
  q2: {from: -0.6, to: 1.2, count: 768}
  p2: {from: -0.7, to: 0.7, count: 768}
exits:
  top: q2 > 2
  left: -sqrt(3)/2*q1 - q2/2 > 2
  right: sqrt(3)/2*q1 - q2/2 > 2
time: 1000
