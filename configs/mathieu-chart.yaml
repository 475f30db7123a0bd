# Ince and Strutt's chart: where x = 0 is stable, by the Jacobian of the flow over one period.
study: measure
model: mathieu
jacobian: true
grid:
  q: {from: 0, to: 10, count: 500}
  a: {from: -5, to: 17, count: 500}
time: pi
