# The flip map of a double pendulum with dry friction in its joints, which ends all but early flips.
study: flip-time
model: rubbing-pendulum
grid:
  q1: {from: -pi, to: pi, count: 512}
  q2: {from: -pi, to: pi, count: 512}
time: 100
