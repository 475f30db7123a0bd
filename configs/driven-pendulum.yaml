# Two damped, driven pendulums that start a millionth of a radian apart, and part ways.
study: trajectory
model: driven-pendulum
list: [{theta: 0.2}, {theta: 0.200001}]
time: 300
every: 0.1
