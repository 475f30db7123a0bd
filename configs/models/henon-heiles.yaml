# Hénon and Heiles' star in a galaxy. Above the energy 1/6 it can leave by three channels.
coordinates: [q1, q2]
hamiltonian: (p1^2 + p2^2 + q1^2 + q2^2)/2 + q1^2*q2 - q2^3/3
draw: {trace: [q1, q2]}
time_unit: ""
labels: {q1: q₁, q2: q₂, p1: p₁, p2: p₂, energy: E, trace_x: q₁, trace_y: q₂}
