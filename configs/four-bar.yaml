# A four-bar linkage that a torque drives for two seconds, and then leaves to spin.
study: trajectory
model: four-bar
time: 10
samples: 600
animation: mp4
picture: {fps: 60, angle_unit: deg}
