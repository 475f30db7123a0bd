# A bead that slides off a dome, at a fifth of its speed.
study: trajectory
model: dome
time: 1
every: 1/600
animation: mp4
picture: {speed: 1/5}
