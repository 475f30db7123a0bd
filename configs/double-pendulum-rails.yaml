# A double pendulum between a straight rail and a trough.
study: trajectory
model: double-pendulum-rails
time: 10
every: 1/120
animation: mp4
