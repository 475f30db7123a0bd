# A film that dives a millionfold into the flip-time map, where there are stripes at every scale.
study: flip-time
model: double-pendulum
grid:
  q1: {from: -pi, to: pi, count: 512}
  q2: {from: -pi, to: pi, count: 512}
time: 15
picture: {range: [1.5, 15]}
zoom: {at: [2.325365, 2.337939], by: 1e6, frames: 600}
