# Kapitza's pendulum, whose pivot shakes up and down by a cos(w t).
# It can stand upright once (a w)^2 > 2 g l.
coordinates: [theta]
angles: [theta]
parameters: {m: 1, l: 1, g: 9.81, a: 0.1, w: 80}
positive: [m, l]
initial: {theta: pi - 0.3}
let:
  pivot: a*cos(w*t)
bodies:
  bob: {mass: m, at: [l*sin(theta), pivot - l*cos(theta)]}
gravity: g
draw: {links: [[[0, pivot], bob]], trace: bob}
labels: {theta: θ, p_theta: p, w: ω, energy: E}
