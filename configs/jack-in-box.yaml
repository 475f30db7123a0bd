# A jack that rattles in a spinning box: 35 impacts, on 14 of its 16 contacts.
study: trajectory
model: jack-in-box
time: 10
every: 1/120
animation: mp4
