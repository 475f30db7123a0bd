# The chaotic share of each energy shell of the double pendulum. Small swings are regular, and so is
# whirling so fast that gravity hardly matters.
study: lyapunov
model: double-pendulum
grid:
  energy: {values: [-28, -26, -24, -22, -20, -18, -16, -14, -12, -10, -5, 0, 10, 20, 30, 45, 60, 80, 100, 130, 160, 200, 250, 300, 400]}
random: {count: 400, seed: 1, within: shell}
time: 300
