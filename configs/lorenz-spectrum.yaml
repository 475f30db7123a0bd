# The three Lyapunov exponents of Lorenz's attractor, and its Kaplan–Yorke dimension.
study: lyapunov
model: lorenz
indicators: [spectrum]
random: {count: 16, seed: 1, x: {from: -10, to: 10}}
transient: 100
time: 10100
