"""Dissipative systems beside heyoka: the example `magnetic-basins`, and an ensemble of Lorenz's."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product

import heyoka as hy
import numpy as np
from flip_map import with_tolerance
from harness import (
    ROOT,
    TOLERANCES,
    Bench,
    Run,
    loosest,
    print_race,
    quantile_of_error,
    taylor_tolerance,
    timed,
)
from pendulum import Array
from scipy.optimize import minimize_scalar

X, Y, Z, U, V = hy.make_vars("x", "y", "z", "u", "v")

# ---- The magnetic pendulum ----

SIDE, SAMPLED, AGREEMENT = 1024, 4000, 0.99
MAGNETS = np.array(
    [[-0.5, -np.sqrt(0.75)], [-0.5, np.sqrt(0.75)], [1, 0]]
)  # as pendula numbers them
SHIPPED = "integrator: {tolerance: 1e-4}\n"
SQUARES = [(X - x) ** 2 + (Y - y) ** 2 + 0.09 for x, y in MAGNETS]
PULLS = [square**-1.5 for square in SQUARES]
SWING = [
    (X, U),
    (Y, V),
    (
        U,
        -0.25 * X
        - 0.2 * U
        - hy.sum([(X - x) * pull for x, pull in zip(MAGNETS[:, 0], PULLS, strict=True)]),
    ),
    (
        V,
        -0.25 * Y
        - 0.2 * V
        - hy.sum([(Y - y) * pull for y, pull in zip(MAGNETS[:, 1], PULLS, strict=True)]),
    ),
]
ENERGY = (
    0.5 * (U**2 + V**2)
    + 0.125 * (X**2 + Y**2)
    - hy.sum([square * pull for square, pull in zip(SQUARES, PULLS, strict=True)])
)


def potential(x: float, y: float) -> float:
    return (x * x + y * y) / 8 - float(np.sum((np.sum((MAGNETS - (x, y)) ** 2, 1) + 0.09) ** -0.5))


# Below the pass between two magnets the bob is trapped. That takes a user who knows the model.
PASS = minimize_scalar(potential, bounds=(-1, -0.1), args=(0,), method="bounded").fun
BOTTOM = minimize_scalar(potential, bounds=(0.5, 1.5), args=(0,), method="bounded").fun
STOPS = {"when trapped": PASS, "within 1e-3 of rest": BOTTOM + 1e-3}


class Rival:
    """The whole sample is one call, and the event's callback refills its lane."""

    def __init__(self, order: int, vectors: int, energy: float, real: type = float) -> None:
        self.order, self.size = order, vectors * hy.recommended_simd_size(real)
        self.real = real
        stop = hy.t_event_batch(
            ENERGY - energy,
            callback=lambda _, __, lane: self.refill(lane),
            cooldown=real(0),
            fp_type=real,
        )
        self.taylor = hy.taylor_adaptive_batch(
            SWING,
            np.ones((4, self.size), real),
            tol=real(taylor_tolerance(order)),
            fp_type=real,
            t_events=[stop],
            fast_math=True,
            force_avx512=True,
        )
        self.energy, self.state = energy, self.taylor.state
        self.waiting: Iterator[tuple[int, list[float]]] = iter([])
        self.cells: list[int] = []
        self.ends: dict[int, tuple[float, float]] = {}
        self.count = 0

    def __str__(self) -> str:
        return f"heyoka, order {self.order}, batch {self.size}"

    def refill(self, lane: int) -> bool:
        if self.cells[lane] >= 0:
            self.ends[self.cells[lane]] = self.state[0, lane], self.state[1, lane]
        self.cells[lane], self.state[:, lane] = next(self.waiting, (-1, [3, 2, 0, 0]))
        return len(self.ends) < self.count

    def run(self, starts: Array) -> Run:
        self.ends = {i: (x, y) for i, (x, y) in enumerate(starts) if potential(x, y) < self.energy}
        self.count, self.cells = len(starts), [-1] * self.size
        began = time.process_time()
        rows = np.c_[starts, np.zeros_like(starts)].tolist()
        self.waiting = ((i, row) for i, row in enumerate(rows) if i not in self.ends)
        for lane in range(self.size):
            self.refill(lane)
        self.taylor.set_time(self.real(0))
        self.taylor.propagate_until(self.real(500 + 200 * len(starts) / self.size))
        seconds = (time.process_time() - began) * SIDE**2 / len(starts)
        ends = np.array([self.ends.get(i, (0, 0)) for i in range(len(starts))])
        return Run(1 + np.argmax(ends @ MAGNETS.T, axis=1), seconds)


def compare_basins(bench: Bench) -> None:
    """Each gets the fastest setting that agrees with the truth often enough. heyoka takes only
    the sample, and its time is scaled to the whole map."""
    centres = (2 * np.arange(SIDE) + 1 - SIDE) / SIDE * 4
    cells = np.random.default_rng(1).choice(SIDE**2, SAMPLED, replace=False)
    starts = np.c_[centres[cells % SIDE], centres[cells // SIDE]]
    truth = Rival(20, 1, STOPS["within 1e-3 of rest"]).run(starts).values

    def agrees(run: Run) -> bool:
        return bool(np.mean(run.values == truth) >= AGREEMENT)

    def ours(keys: str) -> Run:
        run = bench.pendula(
            (ROOT / "configs/magnetic-basins.yaml").read_text().replace(SHIPPED, keys), "attractor"
        )
        return Run(run.values.ravel()[cells], run.seconds)

    def tuned(energy: float, real: type = float) -> Rival:
        order = loosest(range(5, 21), lambda n: agrees(Rival(n, 1, energy, real).run(starts)))
        rivals = [
            Rival(order + more, vectors, energy, real)
            for more, vectors in product(range(5), (1, 2))
        ]
        return min(rivals, key=lambda rival: min(rival.run(starts).seconds for _ in range(3)))

    rivals = {name: tuned(energy) for name, energy in STOPS.items()}
    rivals["when trapped, single"] = tuned(PASS, np.float32)
    tolerance = loosest((1e-2, 1e-3, 1e-4), lambda t: agrees(ours(with_tolerance(t))))
    loose = with_tolerance(tolerance) + "\n"
    runs = bench.race(
        {
            **{f"{rival}, {name}": partial(rival.run, starts) for name, rival in rivals.items()},
            "pendula, as shipped": partial(ours, SHIPPED),
            f"pendula, tolerance {tolerance}": partial(ours, loose),
            f"pendula, tolerance {tolerance}, single": partial(ours, loose + "precision: single\n"),
        }
    )
    title = f"The magnetic pendulum's basins at {SIDE}². The error is the share of wrong labels."
    print_race(title, runs, lambda name: float(np.mean(runs[name].values != truth)))


# ---- Lorenz ----

MEMBERS, ACCURACY = 1 << 18, 1e-8  # the 99th percentile of the error in z
LORENZ = f"""study: measure
model: lorenz
initial: {{x: 1, y: 0, z: 0}}
grid: {{rho: {{from: 0, to: 21, count: {MEMBERS}}}}}
record: {{end: z}}
time: 1
picture: none
"""


def lorenz_ends(taylor: hy.taylor_adaptive_batch_dbl, rhos: Array) -> Array:
    ends = np.empty_like(rhos).reshape(-1, taylor.batch_size)
    for end, batch in zip(ends, rhos.reshape(ends.shape), strict=True):
        taylor.state[:], taylor.pars[0] = [[1], [0], [0]], batch
        taylor.set_time(0.0)
        taylor.propagate_until(1.0)
        end[:] = taylor.state[2]
    return ends.ravel()


def compare_lorenz(bench: Bench) -> None:
    """The job of Utkarsh and others (2024), on which GPU solvers are compared."""
    rhos = (np.arange(MEMBERS) + 0.5) / MEMBERS * 21
    system = [(X, 10 * (Y - X)), (Y, X * (hy.par[0] - Z) - Y), (Z, X * Y - 8 / 3 * Z)]

    def rival(order: int, size: int) -> hy.taylor_adaptive_batch_dbl:
        return hy.taylor_adaptive_batch(
            system,
            np.ones((3, size)),
            tol=taylor_tolerance(order),
            fast_math=True,
            force_avx512=True,
        )

    truth = lorenz_ends(rival(20, 8), rhos)

    def error(run: Run) -> float:
        return quantile_of_error(run.values, truth, 0.99)

    def theirs(taylor: hy.taylor_adaptive_batch_dbl) -> Run:
        return timed(partial(lorenz_ends, taylor, rhos))

    def ours(tolerance: float) -> Run:
        return bench.pendula(LORENZ + f"integrator: {{tolerance: {tolerance}}}\n", "end")

    order = loosest(range(6, 21), lambda order: error(theirs(rival(order, 8))) <= ACCURACY)
    best = min((rival(order, size) for size in (8, 16, 32, 64)), key=lambda t: theirs(t).seconds)
    tolerance = loosest(TOLERANCES, lambda tolerance: error(ours(tolerance)) <= ACCURACY)
    runs = bench.race(
        {
            f"heyoka, order {order}, batch {best.batch_size}": partial(theirs, best),
            f"pendula, tolerance {tolerance}": partial(ours, tolerance),
        }
    )
    print_race(f"{MEMBERS} Lorenz systems up to t = 1", runs, lambda name: error(runs[name]))
