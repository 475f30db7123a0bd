# With friction the jack bounces, slides and tumbles, until the spinning box presses it into a corner.
study: trajectory
model: rubbing-jack
time: 20
every: 1/60
animation: mp4
