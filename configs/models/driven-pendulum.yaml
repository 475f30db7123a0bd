# A damped pendulum driven by a periodic torque. With these defaults it is chaotic.
coordinates: [theta]
angles: [theta]
parameters: {m: 1, l: 1, g: 1, damping: 0.5, torque: 1.5, w: 2/3}
positive: [m, l]
initial: {theta: 0.2}
bodies:
  bob: {mass: m, at: [l*sin(theta), -l*cos(theta)]}
gravity: g
forces: {theta: torque*cos(w*t) - damping*theta_dot}
draw: {links: [[[0, 0], bob]], trace: bob}
labels: {theta: θ, p_theta: p, damping: γ, torque: τ, w: ω, energy: E}
