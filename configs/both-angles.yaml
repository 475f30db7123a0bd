# Where both arms of the double pendulum are after four seconds, from every start at rest.
study: measure
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 768}
  q2: {from: -pi, to: pi, count: 768}
record:
  inner: {final: q1}
  outer: {final: q2}
time: 4
