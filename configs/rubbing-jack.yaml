# With friction and inelastic walls, the jack bounces, slides and tumbles in its turning box.
study: trajectory
model: rubbing-jack
time: 20
every: 1/60
animation: mp4
