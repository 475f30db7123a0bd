"""Write varied_flips.csv, compound_varied_flips.csv and fine_grazes.csv. Needs heyoka and numpy.

python tests/reference/generate.py tests/reference
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from math import cos, inf, pi, sqrt
from pathlib import Path
from typing import Any

import heyoka as hy
import numpy as np
from pendulum import PI, U1, U2, Array, Extended, Flip, FlipFinder, Start, hamilton, lagrange

T_MAX = 20
GRAZE_T_MAX = 5
MAX_AMPLIFICATION = 1e4
# Chaos that has grown this far will not come back under MAX_AMPLIFICATION.
HOPELESS_AMPLIFICATION = 1e6

METHOD = """\
absolute angles from the downward vertical; every input is the IEEE double nearest to its printed \
value
method: generate.py; Taylor series (heyoka) on Hamilton's equations in 80-bit floats, tolerance \
1e-19, polynomial event location
flip_time: first time after 0 that q1 or q2 crosses an odd multiple of pi, inf if none by t_max; \
arm: 1, 2, or 0 for none; rate: that arm's angular velocity then
amplification: 2-norm of the state-transition matrix at flip_time (t_max if inf), in doubles; \
taken in (q1,q2,p1,p2) or with each momentum divided by its diagonal entry of the mass matrix, \
whichever gives less, so that units of mass and length cannot inflate it; always under 1e4"""

GRAZE_NOTES = f"""\
model: double-pendulum, m1=1 m2=1 l1=1 l2=1 g=9.81; released at rest; t_max={GRAZE_T_MAX}
kind: graze = peak_arm passes pi and comes back time_beyond later, which counts as the flip; \
miss = it turns just short of pi, and any flip comes later
peak_time: when peak_arm turns round; overshoot: |angle| - pi then, set by varying q2"""


@dataclass(frozen=True)
class Row:
    start: Start
    flip: Flip
    amplification: float
    rate: float
    disagreement: float  # with the flip time from Lagrange's equations

    def results(self) -> str:
        time, arm = self.flip
        return f"{float(time)!r},{arm},{self.amplification:.3e},{self.rate!r}"


class Solver:
    def __init__(self) -> None:
        self.rough = FlipFinder(hamilton(), float)
        self.precise = FlipFinder(hamilton())
        self.independent = FlipFinder(lagrange())
        variational = hy.var_ode_sys(hamilton(), hy.var_args.vars)
        self.tangent = hy.taylor_adaptive(variational, [0.0] * 4, tol=1e-12, compact_mode=True)

    def amplification(self, start: Start, until: float) -> float:
        self.tangent.time = 0.0
        self.tangent.pars[:] = start.parameters()[:4]
        self.tangent.state[:] = [*start.state(), *np.eye(4).flat]
        for time in np.linspace(0, until, 17)[1:]:
            self.tangent.propagate_until(time)
            scaled = self.tangent.state[4:].reshape(4, 4)
            if abs(scaled).max() > HOPELESS_AMPLIFICATION:
                return inf
        a, _, c, _, _ = start.constants()
        units = np.array([1, 1, a, c], float)
        plain = scaled * units[:, None] / units
        return float(min(np.linalg.norm(scaled, 2), np.linalg.norm(plain, 2)))

    def row(self, start: Start, until: float, window: tuple[float, float]) -> Row | None:
        """None if the flip time is outside the window, or too sensitive to check anything."""
        parameters, state = start.parameters(), start.state()
        time = self.rough.first(parameters, state, min(until, window[1])).time
        if not window[0] <= time <= window[1]:
            return None
        amplification = self.amplification(start, min(time, until))
        if amplification >= MAX_AMPLIFICATION:
            return None
        flip = self.precise.first(parameters, state, until)
        rate = start.rates(self.precise.taylor.state)[flip.arm - 1] if flip.arm else 0
        other = self.independent.first(parameters, np.r_[state[:2], start.rates(state)], until)
        if other.arm != flip.arm:
            raise ArithmeticError(f"Hamilton's and Lagrange's equations disagree on {start}")
        disagreement = abs(other.time - flip.time) if flip.arm else 0
        return Row(start, flip, amplification, float(rate), float(disagreement))


def write_table(path: Path, notes: list[str], rows: list[Row], lines: list[str]) -> None:
    worst = max(row.disagreement for row in rows)
    accuracy = f"accuracy: Lagrange's equations give the same arms, and flip times to {worst:.1e}"
    header = [notes[0], *METHOD.splitlines(), *notes[1:], accuracy]
    path.write_text("".join(f"{line}\n" for line in [*(f"# {h}" for h in header), *lines]))


# ------------------------------------------------------------------------------ varied pendulums


def short(value: float) -> float:
    return float(f"{float(value):.6g}")


def decades(low: float, high: float) -> float:
    return short(10 ** random.uniform(low, high))


def either_way(size: float) -> float:
    return random.choice([-size, size])


def moving(start: Start, w1: float, w2: float) -> Start:
    a, b, c, _, _ = start.constants()
    coupling = b * cos(start.q1 - start.q2)
    return replace(start, p1=short(a * w1 + coupling * w2), p2=short(coupling * w1 + c * w2))


def nudged(start: Start) -> Start:
    """Half of these stay at rest."""
    rate = sqrt(start.g / max(start.l1, start.l2)) * random.choice([0, 1])
    return moving(start, rate * random.uniform(-1, 1), rate * random.uniform(-1, 1))


def unequal(start: Start, spread: float = 2) -> Start:
    m1, m2 = decades(-spread, spread), decades(-spread, spread)
    l1, l2 = decades(-spread / 2, spread / 2), decades(-spread / 2, spread / 2)
    return replace(start, m1=m1, m2=m2, l1=l1, l2=l2)


def mild(start: Start) -> Start:
    return unequal(start, 0.5)


def with_masses(m1: float, m2: float) -> Callable[[Start], Start]:
    return lambda start: nudged(replace(random.choice([start, mild(start)]), m1=m1, m2=m2))


def rescaled(start: Start) -> Start:
    """Gravity follows the lengths part of the way, so that t_max stays a useful time."""
    mass, length, s = decades(-12, 12), decades(-6, 6), mild(start)
    s = replace(s, m1=short(mass * s.m1), m2=short(mass * s.m2), g=short(length * decades(0, 3)))
    return nudged(replace(s, l1=short(length * s.l1), l2=short(length * s.l2)))


def weightless(start: Start) -> Start:
    w1, w2 = either_way(decades(-1.5, 0.5)), either_way(decades(-1.5, 0.5))
    return moving(replace(unequal(start, 1), g=0), w1, w2)


def spinning(sense: int) -> Callable[[Start], Start]:
    def draw(start: Start) -> Start:
        w1 = either_way(random.uniform(10, 200))
        w2 = sense * np.sign(w1) * random.uniform(10, 200)
        return moving(random.choice([start, unequal(start), replace(start, m1=0.01)]), w1, w2)

    return draw


def wound_up(start: Start) -> Start:
    q1, q2 = (short(either_way(pi + decades(-1, 2))) for _ in range(2))
    return nudged(replace(mild(start), q1=q1, q2=random.choice([q2, q2, start.q2])))


def any_gravity(start: Start) -> Start:
    return nudged(replace(mild(start), g=decades(-1, 3)))


def ordinary(start: Start) -> Start:
    return nudged(replace(unequal(start, 1), g=decades(0, 1)))


ANY, LASTING, LATE, NEVER = (0, inf), (2, inf), (10, T_MAX), (inf, inf)

# What to call them, how to draw them, and the windows in which their flip times fall by turns.
KINDS: list[tuple[str, Callable[[Start], Start], list[tuple[float, float]]]] = [
    ("masses over 4 decades, lengths over 2", lambda s: nudged(unequal(s)), [ANY, LASTING]),
    ("m1 = m2 / 100", with_masses(0.01, 1), [ANY, LASTING]),
    ("m1 = m2 / 1000", with_masses(0.001, 1), [ANY, ANY, LASTING]),
    ("m2 = m1 / 10000", with_masses(1, 1e-4), [ANY, LASTING]),
    ("overall mass 1e-12 to 1e12, length 1e-6 to 1e6", rescaled, [ANY, LASTING]),
    ("g from 0.1 to 1000", any_gravity, [ANY]),
    ("g = 0", weightless, [ANY]),
    ("arms spinning the same way, to 200 rad/s", spinning(1), [ANY]),
    ("arms spinning opposite ways, to 200 rad/s", spinning(-1), [ANY]),
    ("angles beyond pi", wound_up, [ANY, LASTING]),
    ("flips after t = 10", ordinary, [LATE]),
    ("no flip", ordinary, [NEVER]),
]


def write_varied(path: Path, solver: Solver, compound: bool, count: int) -> None:
    model = "compound-double-pendulum" if compound else "double-pendulum"
    notes = [f"model: {model}; t_max={T_MAX}; every row has the energy to flip"]
    rows: list[Row] = []
    for number, (name, draw, windows) in enumerate(KINDS, 1):
        end = count * number // len(KINDS)
        notes.append(f"rows {len(rows) + 1} to {end}: {name}")
        while len(rows) < end:
            q1, q2 = (short(random.uniform(-pi, pi)) for _ in range(2))
            start = draw(Start(q1=q1, q2=q2, compound=compound))
            window = windows[len(rows) % len(windows)]
            if start.can_flip() and (row := solver.row(start, T_MAX, window)):
                rows.append(row)
    lines = ["m1,m2,l1,l2,g,q1,q2,p1,p2,flip_time,arm,amplification,rate"]
    for row in rows:
        inputs = [f"{value + 0.0:.6g}" for value in astuple(row.start)[:9]]
        lines.append(",".join([*inputs, row.results()]))
    write_table(path, notes, rows, lines)


# ---------------------------------------------------------------------------------------- grazes


@dataclass(frozen=True)
class Peak:
    """Where an arm turns round, and how far beyond pi its angle is then."""

    time: Any
    overshoot: Any


class PeakFinder:
    def __init__(self, arm: int) -> None:
        self.arm = arm
        at_rest = hy.t_event([U1, U2][arm - 1], fp_type=Extended, cooldown=Extended(1e-9))
        state: Array = np.zeros(4, Extended)
        self.taylor = hy.taylor_adaptive(lagrange(), state, t_events=[at_rest], fp_type=Extended)

    def peaks(self, start: Start) -> Iterator[Peak]:
        self.taylor.time = Extended(0)
        self.taylor.pars[:] = start.parameters()[:4]
        self.taylor.state[:] = start.state()
        self.taylor.reset_cooldowns()
        self.taylor.propagate_until(Extended(GRAZE_T_MAX))  # the rest at the start
        while self.taylor.time < GRAZE_T_MAX:
            yield Peak(self.taylor.time, abs(self.taylor.state[self.arm - 1]) - PI)
            self.taylor.propagate_until(Extended(GRAZE_T_MAX))

    def aim(self, start: Start, overshoot: float) -> tuple[Start, Peak] | None:
        """Moves q2, by the secant method, until the first peak near pi has this overshoot."""
        previous = None
        for _ in range(12):
            near = (p for p in self.peaks(start) if p.overshoot > -0.2 and p.time > 0.1)
            peak = next(near, None)
            if peak is None or peak.overshoot > 0.2 or abs(start.q2) >= pi:
                return None
            miss = float(peak.overshoot - overshoot)
            if abs(miss) < 1e-12:
                return start, peak
            step = miss * (start.q2 - previous[0]) / (previous[1] - miss) if previous else 1e-6
            previous = start.q2, miss
            start = replace(start, q2=start.q2 + step)
        return None


def graze_line(solver: Solver, arm: int, start: Start, peak: Peak) -> tuple[Row, str] | None:
    """None unless this peak decides when the flip comes."""
    grazes = peak.overshoot > 0
    window = (peak.time - 0.01, peak.time) if grazes else (peak.time + 0.1, inf)
    row = solver.row(start, GRAZE_T_MAX, (float(window[0]), float(window[1])))
    if row is None:
        return None
    beyond = solver.precise.next(GRAZE_T_MAX).time - row.flip.time if grazes else 0
    about_peak = ",".join(repr(float(value)) for value in (peak.time, peak.overshoot, beyond))
    kind = "graze" if grazes else "miss"
    return row, f"{kind},{start.q1!r},{start.q2!r},{row.results()},{arm},{about_peak}"


def graze_pair(solver: Solver, finder: PeakFinder, overshoot: float) -> list[tuple[Row, str]]:
    while True:
        start = Start(q1=random.randint(-200, 200) / 64, q2=random.uniform(-pi, pi))
        pair = []
        for target in (overshoot, -overshoot):
            aimed = finder.aim(start, target) if start.can_flip() else None
            if not aimed or not (line := graze_line(solver, finder.arm, *aimed)):
                break
            start = aimed[0]
            pair.append(line)
        else:
            return pair


def write_grazes(path: Path, solver: Solver) -> None:
    finders = [PeakFinder(1), PeakFinder(2)] * 2
    pairs = [graze_pair(solver, f, overshoot) for overshoot in (1e-6, 1e-7, 1e-8) for f in finders]
    lines = ["pair,kind,q1,q2,flip_time,arm,amplification,rate,"]
    lines[0] += "peak_arm,peak_time,overshoot,time_beyond"
    lines += [f"{number},{line}" for number, pair in enumerate(pairs, 1) for _, line in pair]
    write_table(path, GRAZE_NOTES.splitlines(), [row for pair in pairs for row, _ in pair], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the tables")
    parser.add_argument("--rows", type=int, default=300, help="of point masses")
    parser.add_argument("--compound-rows", type=int, default=108, help="of uniform rods")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random.seed(options.seed)
    solver = Solver()
    write_varied(options.folder / "varied_flips.csv", solver, False, options.rows)
    write_varied(options.folder / "compound_varied_flips.csv", solver, True, options.compound_rows)
    write_grazes(options.folder / "fine_grazes.csv", solver)


if __name__ == "__main__":
    main()
