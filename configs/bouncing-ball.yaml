# A ball whose impacts accumulate at t = 4.0637 s, after which the floor carries it.
study: trajectory
model: bouncing-ball
time: 5
every: 1/120
animation: mp4
