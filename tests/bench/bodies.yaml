# The double pendulum as a newcomer would write it: only where the masses are.
coordinates: [q1, q2]
angles: [q1, q2]
parameters: {m1: 1, m2: 1, l1: 1, l2: 1, g: 9.81}
bodies:
  first: {mass: m1, at: [l1*sin(q1), -l1*cos(q1)]}
  second: {mass: m2, at: [l1*sin(q1) + l2*sin(q2), -l1*cos(q1) - l2*cos(q2)]}
gravity: g
