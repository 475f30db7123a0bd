# A triple pendulum whose last bob rebounds from a wall.
study: trajectory
model: triple-pendulum-wall
time: 5
every: 1/120
animation: mp4
