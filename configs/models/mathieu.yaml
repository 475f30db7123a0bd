# Mathieu's equation, x'' + (a - 2 q cos 2t) x = 0: an oscillator whose stiffness has the period pi.
coordinates: [x]
parameters: {a: 1, q: 0.5}
hamiltonian: (p_x^2 + (a - 2*q*cos(2*t))*x^2)/2
time_unit: ""
labels: {x: x, p_x: p, energy: E}
