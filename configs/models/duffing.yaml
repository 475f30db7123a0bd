# Duffing's oscillator with two wells, damped and driven.
coordinates: [x]
parameters: {damping: 0.15, force: 0.128, w: 1.106}
lagrangian: x_dot^2/2 + x^2/2 - x^4/4
forces: {x: force*sin(w*t) - damping*x_dot}
time_unit: ""
labels: {x: x, p_x: p, damping: δ, force: F, w: ω, energy: E}
