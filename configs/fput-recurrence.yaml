# The chain's first mode gives its energy to the next few, and then gets nearly all of it back.
study: trajectory
model: fput-chain
record:
  E1: (P1^2 + (2*sin(pi/66)*Q1)^2)/2
  E2: (P2^2 + (2*sin(2*pi/66)*Q2)^2)/2
  E3: (P3^2 + (2*sin(3*pi/66)*Q3)^2)/2
  E4: (P4^2 + (2*sin(4*pi/66)*Q4)^2)/2
time: 12000
keep: [E1, E2, E3, E4, energy_error, energy_scale]
