# Fermi, Pasta, Ulam and Tsingou's chain: 32 unit masses between two walls, on springs whose force is
# d + alpha d^2 when they are stretched by d. It starts at rest in its first mode.
coordinates: [q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15, q16, q17, q18, q19,
  q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31, q32]
parameters: {alpha: 0.25, amplitude: 1}
let:
  d0: q1
  d1: q2 - q1
  d2: q3 - q2
  d3: q4 - q3
  d4: q5 - q4
  d5: q6 - q5
  d6: q7 - q6
  d7: q8 - q7
  d8: q9 - q8
  d9: q10 - q9
  d10: q11 - q10
  d11: q12 - q11
  d12: q13 - q12
  d13: q14 - q13
  d14: q15 - q14
  d15: q16 - q15
  d16: q17 - q16
  d17: q18 - q17
  d18: q19 - q18
  d19: q20 - q19
  d20: q21 - q20
  d21: q22 - q21
  d22: q23 - q22
  d23: q24 - q23
  d24: q25 - q24
  d25: q26 - q25
  d26: q27 - q26
  d27: q28 - q27
  d28: q29 - q28
  d29: q30 - q29
  d30: q31 - q30
  d31: q32 - q31
  d32: -q32
  # The first four modes of the linear chain, and their momenta.
  Q1: sqrt(2/33)*(q1*sin(1*pi/33) + q2*sin(2*pi/33) + q3*sin(3*pi/33) + q4*sin(4*pi/33) +
    q5*sin(5*pi/33) + q6*sin(6*pi/33) + q7*sin(7*pi/33) + q8*sin(8*pi/33) + q9*sin(9*pi/33) +
    q10*sin(10*pi/33) + q11*sin(11*pi/33) + q12*sin(12*pi/33) + q13*sin(13*pi/33) +
    q14*sin(14*pi/33) + q15*sin(15*pi/33) + q16*sin(16*pi/33) + q17*sin(17*pi/33) +
    q18*sin(18*pi/33) + q19*sin(19*pi/33) + q20*sin(20*pi/33) + q21*sin(21*pi/33) +
    q22*sin(22*pi/33) + q23*sin(23*pi/33) + q24*sin(24*pi/33) + q25*sin(25*pi/33) +
    q26*sin(26*pi/33) + q27*sin(27*pi/33) + q28*sin(28*pi/33) + q29*sin(29*pi/33) +
    q30*sin(30*pi/33) + q31*sin(31*pi/33) + q32*sin(32*pi/33))
  P1: sqrt(2/33)*(p1*sin(1*pi/33) + p2*sin(2*pi/33) + p3*sin(3*pi/33) + p4*sin(4*pi/33) +
    p5*sin(5*pi/33) + p6*sin(6*pi/33) + p7*sin(7*pi/33) + p8*sin(8*pi/33) + p9*sin(9*pi/33) +
    p10*sin(10*pi/33) + p11*sin(11*pi/33) + p12*sin(12*pi/33) + p13*sin(13*pi/33) +
    p14*sin(14*pi/33) + p15*sin(15*pi/33) + p16*sin(16*pi/33) + p17*sin(17*pi/33) +
    p18*sin(18*pi/33) + p19*sin(19*pi/33) + p20*sin(20*pi/33) + p21*sin(21*pi/33) +
    p22*sin(22*pi/33) + p23*sin(23*pi/33) + p24*sin(24*pi/33) + p25*sin(25*pi/33) +
    p26*sin(26*pi/33) + p27*sin(27*pi/33) + p28*sin(28*pi/33) + p29*sin(29*pi/33) +
    p30*sin(30*pi/33) + p31*sin(31*pi/33) + p32*sin(32*pi/33))
  Q2: sqrt(2/33)*(q1*sin(2*pi/33) + q2*sin(4*pi/33) + q3*sin(6*pi/33) + q4*sin(8*pi/33) +
    q5*sin(10*pi/33) + q6*sin(12*pi/33) + q7*sin(14*pi/33) + q8*sin(16*pi/33) + q9*sin(18*pi/33) +
    q10*sin(20*pi/33) + q11*sin(22*pi/33) + q12*sin(24*pi/33) + q13*sin(26*pi/33) +
    q14*sin(28*pi/33) + q15*sin(30*pi/33) + q16*sin(32*pi/33) + q17*sin(34*pi/33) +
    q18*sin(36*pi/33) + q19*sin(38*pi/33) + q20*sin(40*pi/33) + q21*sin(42*pi/33) +
    q22*sin(44*pi/33) + q23*sin(46*pi/33) + q24*sin(48*pi/33) + q25*sin(50*pi/33) +
    q26*sin(52*pi/33) + q27*sin(54*pi/33) + q28*sin(56*pi/33) + q29*sin(58*pi/33) +
    q30*sin(60*pi/33) + q31*sin(62*pi/33) + q32*sin(64*pi/33))
  P2: sqrt(2/33)*(p1*sin(2*pi/33) + p2*sin(4*pi/33) + p3*sin(6*pi/33) + p4*sin(8*pi/33) +
    p5*sin(10*pi/33) + p6*sin(12*pi/33) + p7*sin(14*pi/33) + p8*sin(16*pi/33) + p9*sin(18*pi/33) +
    p10*sin(20*pi/33) + p11*sin(22*pi/33) + p12*sin(24*pi/33) + p13*sin(26*pi/33) +
    p14*sin(28*pi/33) + p15*sin(30*pi/33) + p16*sin(32*pi/33) + p17*sin(34*pi/33) +
    p18*sin(36*pi/33) + p19*sin(38*pi/33) + p20*sin(40*pi/33) + p21*sin(42*pi/33) +
    p22*sin(44*pi/33) + p23*sin(46*pi/33) + p24*sin(48*pi/33) + p25*sin(50*pi/33) +
    p26*sin(52*pi/33) + p27*sin(54*pi/33) + p28*sin(56*pi/33) + p29*sin(58*pi/33) +
    p30*sin(60*pi/33) + p31*sin(62*pi/33) + p32*sin(64*pi/33))
  Q3: sqrt(2/33)*(q1*sin(3*pi/33) + q2*sin(6*pi/33) + q3*sin(9*pi/33) + q4*sin(12*pi/33) +
    q5*sin(15*pi/33) + q6*sin(18*pi/33) + q7*sin(21*pi/33) + q8*sin(24*pi/33) + q9*sin(27*pi/33) +
    q10*sin(30*pi/33) + q11*sin(33*pi/33) + q12*sin(36*pi/33) + q13*sin(39*pi/33) +
    q14*sin(42*pi/33) + q15*sin(45*pi/33) + q16*sin(48*pi/33) + q17*sin(51*pi/33) +
    q18*sin(54*pi/33) + q19*sin(57*pi/33) + q20*sin(60*pi/33) + q21*sin(63*pi/33) +
    q22*sin(66*pi/33) + q23*sin(69*pi/33) + q24*sin(72*pi/33) + q25*sin(75*pi/33) +
    q26*sin(78*pi/33) + q27*sin(81*pi/33) + q28*sin(84*pi/33) + q29*sin(87*pi/33) +
    q30*sin(90*pi/33) + q31*sin(93*pi/33) + q32*sin(96*pi/33))
  P3: sqrt(2/33)*(p1*sin(3*pi/33) + p2*sin(6*pi/33) + p3*sin(9*pi/33) + p4*sin(12*pi/33) +
    p5*sin(15*pi/33) + p6*sin(18*pi/33) + p7*sin(21*pi/33) + p8*sin(24*pi/33) + p9*sin(27*pi/33) +
    p10*sin(30*pi/33) + p11*sin(33*pi/33) + p12*sin(36*pi/33) + p13*sin(39*pi/33) +
    p14*sin(42*pi/33) + p15*sin(45*pi/33) + p16*sin(48*pi/33) + p17*sin(51*pi/33) +
    p18*sin(54*pi/33) + p19*sin(57*pi/33) + p20*sin(60*pi/33) + p21*sin(63*pi/33) +
    p22*sin(66*pi/33) + p23*sin(69*pi/33) + p24*sin(72*pi/33) + p25*sin(75*pi/33) +
    p26*sin(78*pi/33) + p27*sin(81*pi/33) + p28*sin(84*pi/33) + p29*sin(87*pi/33) +
    p30*sin(90*pi/33) + p31*sin(93*pi/33) + p32*sin(96*pi/33))
  Q4: sqrt(2/33)*(q1*sin(4*pi/33) + q2*sin(8*pi/33) + q3*sin(12*pi/33) + q4*sin(16*pi/33) +
    q5*sin(20*pi/33) + q6*sin(24*pi/33) + q7*sin(28*pi/33) + q8*sin(32*pi/33) + q9*sin(36*pi/33) +
    q10*sin(40*pi/33) + q11*sin(44*pi/33) + q12*sin(48*pi/33) + q13*sin(52*pi/33) +
    q14*sin(56*pi/33) + q15*sin(60*pi/33) + q16*sin(64*pi/33) + q17*sin(68*pi/33) +
    q18*sin(72*pi/33) + q19*sin(76*pi/33) + q20*sin(80*pi/33) + q21*sin(84*pi/33) +
    q22*sin(88*pi/33) + q23*sin(92*pi/33) + q24*sin(96*pi/33) + q25*sin(100*pi/33) +
    q26*sin(104*pi/33) + q27*sin(108*pi/33) + q28*sin(112*pi/33) + q29*sin(116*pi/33) +
    q30*sin(120*pi/33) + q31*sin(124*pi/33) + q32*sin(128*pi/33))
  P4: sqrt(2/33)*(p1*sin(4*pi/33) + p2*sin(8*pi/33) + p3*sin(12*pi/33) + p4*sin(16*pi/33) +
    p5*sin(20*pi/33) + p6*sin(24*pi/33) + p7*sin(28*pi/33) + p8*sin(32*pi/33) + p9*sin(36*pi/33) +
    p10*sin(40*pi/33) + p11*sin(44*pi/33) + p12*sin(48*pi/33) + p13*sin(52*pi/33) +
    p14*sin(56*pi/33) + p15*sin(60*pi/33) + p16*sin(64*pi/33) + p17*sin(68*pi/33) +
    p18*sin(72*pi/33) + p19*sin(76*pi/33) + p20*sin(80*pi/33) + p21*sin(84*pi/33) +
    p22*sin(88*pi/33) + p23*sin(92*pi/33) + p24*sin(96*pi/33) + p25*sin(100*pi/33) +
    p26*sin(104*pi/33) + p27*sin(108*pi/33) + p28*sin(112*pi/33) + p29*sin(116*pi/33) +
    p30*sin(120*pi/33) + p31*sin(124*pi/33) + p32*sin(128*pi/33))
hamiltonian: >-
  (p1^2 + p2^2 + p3^2 + p4^2 + p5^2 + p6^2 + p7^2 + p8^2 + p9^2 + p10^2 + p11^2 + p12^2 + p13^2 +
  p14^2 + p15^2 + p16^2 + p17^2 + p18^2 + p19^2 + p20^2 + p21^2 + p22^2 + p23^2 + p24^2 + p25^2 +
  p26^2 + p27^2 + p28^2 + p29^2 + p30^2 + p31^2 + p32^2)/2
  + (d0^2 + d1^2 + d2^2 + d3^2 + d4^2 + d5^2 + d6^2 + d7^2 + d8^2 + d9^2 + d10^2 + d11^2 + d12^2 +
  d13^2 + d14^2 + d15^2 + d16^2 + d17^2 + d18^2 + d19^2 + d20^2 + d21^2 + d22^2 + d23^2 + d24^2 +
  d25^2 + d26^2 + d27^2 + d28^2 + d29^2 + d30^2 + d31^2 + d32^2)/2
  + alpha*(d0^3 + d1^3 + d2^3 + d3^3 + d4^3 + d5^3 + d6^3 + d7^3 + d8^3 + d9^3 + d10^3 + d11^3 +
  d12^3 + d13^3 + d14^3 + d15^3 + d16^3 + d17^3 + d18^3 + d19^3 + d20^3 + d21^3 + d22^3 + d23^3 +
  d24^3 + d25^3 + d26^3 + d27^3 + d28^3 + d29^3 + d30^3 + d31^3 + d32^3)/3
initial: {q1: amplitude*sin(1*pi/33), q2: amplitude*sin(2*pi/33), q3: amplitude*sin(3*pi/33),
  q4: amplitude*sin(4*pi/33), q5: amplitude*sin(5*pi/33), q6: amplitude*sin(6*pi/33),
  q7: amplitude*sin(7*pi/33), q8: amplitude*sin(8*pi/33), q9: amplitude*sin(9*pi/33),
  q10: amplitude*sin(10*pi/33), q11: amplitude*sin(11*pi/33), q12: amplitude*sin(12*pi/33),
  q13: amplitude*sin(13*pi/33), q14: amplitude*sin(14*pi/33), q15: amplitude*sin(15*pi/33),
  q16: amplitude*sin(16*pi/33), q17: amplitude*sin(17*pi/33), q18: amplitude*sin(18*pi/33),
  q19: amplitude*sin(19*pi/33), q20: amplitude*sin(20*pi/33), q21: amplitude*sin(21*pi/33),
  q22: amplitude*sin(22*pi/33), q23: amplitude*sin(23*pi/33), q24: amplitude*sin(24*pi/33),
  q25: amplitude*sin(25*pi/33), q26: amplitude*sin(26*pi/33), q27: amplitude*sin(27*pi/33),
  q28: amplitude*sin(28*pi/33), q29: amplitude*sin(29*pi/33), q30: amplitude*sin(30*pi/33),
  q31: amplitude*sin(31*pi/33), q32: amplitude*sin(32*pi/33)}
time_unit: ""
labels: {alpha: α, amplitude: A, energy: E, q1: q₁, q2: q₂, q3: q₃, q4: q₄, q5: q₅, q6: q₆, q7: q₇,
  q8: q₈, q9: q₉, q10: q₁₀, q11: q₁₁, q12: q₁₂, q13: q₁₃, q14: q₁₄, q15: q₁₅, q16: q₁₆, q17: q₁₇,
  q18: q₁₈, q19: q₁₉, q20: q₂₀, q21: q₂₁, q22: q₂₂, q23: q₂₃, q24: q₂₄, q25: q₂₅, q26: q₂₆,
  q27: q₂₇, q28: q₂₈, q29: q₂₉, q30: q₃₀, q31: q₃₁, q32: q₃₂, p1: p₁, p2: p₂, p3: p₃, p4: p₄,
  p5: p₅, p6: p₆, p7: p₇, p8: p₈, p9: p₉, p10: p₁₀, p11: p₁₁, p12: p₁₂, p13: p₁₃, p14: p₁₄,
  p15: p₁₅, p16: p₁₆, p17: p₁₇, p18: p₁₈, p19: p₁₉, p20: p₂₀, p21: p₂₁, p22: p₂₂, p23: p₂₃,
  p24: p₂₄, p25: p₂₅, p26: p₂₆, p27: p₂₇, p28: p₂₈, p29: p₂₉, p30: p₃₀, p31: p₃₁, p32: p₃₂}
