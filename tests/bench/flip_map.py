"""Compare the CPU time of pendula and heyoka on the standard job, at the standard accuracy.

The job: the default pendulum from rest, q1 in (0, pi) x 256, q2 in (-pi, pi) x 512, time 100.
The accuracy: a 99th-percentile error of at most 1e-6 over the cells that flip before t = 10.
pendula is timed as a whole process, files and pictures included; heyoka only while it integrates.
Neither pays for compilation. Start this with tests/bench/run, on a quiet machine.
"""

import argparse
import json
import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from math import pi
from pathlib import Path

import heyoka as hy
import netCDF4
import numpy as np
from pendulum import Array, cell_centres, flip_times_from_rest
from rival import Rival, Run, Setup, accurate_setups

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parents[1] / "build"
WORK = BUILD / "bench"
TIME, CHECKED_TIME, STANDARD_ACCURACY = 100, 10, 1e-6
MODELS = {"shipped": "double-pendulum", "bodies": str(BENCH / "bodies.yaml")}
TRIAL_CELLS, TRIAL_REPEATS = 4096, 5


class Job:
    def __init__(self, columns: int) -> None:
        self.columns, self.rows = columns, 2 * columns
        self.q1, self.q2 = np.meshgrid(
            cell_centres(0, pi, self.columns), cell_centres(-pi, pi, self.rows)
        )
        cache = WORK / f"reference-{self.columns}x{self.rows}.npy"
        if not cache.exists():
            print("Computing the reference in extended precision, once: minutes for the full job.")
            np.save(cache, flip_times_from_rest(self.q1, self.q2, CHECKED_TIME))
        self.reference = np.load(cache)

    def error(self, flip_times: Array) -> float:
        """The 99th percentile. A flip that is missed, or a cell that fails, is infinitely wrong."""
        checked = np.isfinite(self.reference)
        errors = abs(flip_times[checked] - self.reference[checked])
        return float(np.quantile(np.where(np.isnan(errors), np.inf, errors), 0.99, method="higher"))

    def study(self, model: str) -> str:
        return (
            f"study: flip-time\nmodel: {json.dumps(model)}\ntime: {TIME}\ngrid:\n"
            f"  q1: {{from: 0, to: pi, count: {self.columns}}}\n"
            f"  q2: {{from: -pi, to: pi, count: {self.rows}}}\n"
        )


def fastest_rival(job: Job) -> Rival:
    def is_accurate(setup: Setup) -> bool:
        run = Rival(setup, CHECKED_TIME + 1).run(job.q1, job.q2)
        return job.error(run.flip_times) <= STANDARD_ACCURACY

    rivals = [Rival(setup, TIME) for setup in accurate_setups(is_accurate)]
    sample = np.random.default_rng(1).permutation(job.q1.size)[:TRIAL_CELLS]
    q1, q2 = job.q1.ravel()[sample], job.q2.ravel()[sample]
    trials = [[rival.run(q1, q2).seconds for rival in rivals] for _ in range(TRIAL_REPEATS)]
    seconds = np.min(trials, axis=0)
    print(f"heyoka {hy.__version__} on {sample.size} cells, in each setup that is accurate enough:")
    for index in np.argsort(seconds):
        print(f"  {seconds[index]:.4f} s  {rivals[index].setup}")
    return rivals[np.argmin(seconds)]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_pendula(binary: Path, study: Path, device: str) -> Run:
    folder = study.with_suffix("")
    options = ["--overwrite", "--quiet", "--device", device, "--threads", "1"]
    began = children_seconds()
    done = subprocess.run(
        [binary, "run", study, "-o", folder, *options], stdout=subprocess.DEVNULL, check=False
    )
    seconds = children_seconds() - began
    if done.returncode:
        sys.exit(f"pendula ended with status {done.returncode} on {study}, device {device}")
    with netCDF4.Dataset(folder / "result.nc") as result:
        result.set_auto_mask(False)
        return Run(result["flip_time"][:], seconds)


def report(job: Job, runs: dict[str, list[Run]]) -> None:
    best = {name: min(them, key=lambda run: run.seconds) for name, them in runs.items()}
    heyoka = best["heyoka"]
    print(f"\n{job.columns} x {job.rows} cells; CPU seconds over {len(runs['heyoka'])} runs each")
    print(f"{'':26}{'least':>8}{'most':>8}{'99% error':>11}{'heyoka / this':>15}")
    for name, run in best.items():
        error, most = job.error(run.flip_times), max(other.seconds for other in runs[name])
        print(
            f"{name:26}{run.seconds:8.3f}{most:8.3f}{error:11.1e}"
            f"{heyoka.seconds / run.seconds:15.2f}"
            f"{'  misses the standard accuracy' if error > STANDARD_ACCURACY else ''}"
        )
    share = heyoka.python_seconds / heyoka.seconds
    print(f"\nheyoka spent {share:.1%} of its time in Python, not counting its calls' dispatch.")
    for name in (name for name in best if name.endswith("bodies")):
        ratio = best[name].seconds / best[name.replace("bodies", "shipped")].seconds
        print(f"{name} takes {ratio:.2f} times as long as the shipped model.")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pendula", type=Path, default=BUILD / "pendula", help="the binary")
    parser.add_argument(
        "--devices", nargs="*", default=["cpu", "opencl"], help="give none to run only heyoka"
    )
    parser.add_argument("--repeats", type=int, default=5, help="timed runs of each")
    parser.add_argument("--quick", action="store_true", help="1/16 of the cells; start-up shows")
    options = parser.parse_args()
    if options.devices and not options.pendula.is_file():
        parser.error(f"there is no {options.pendula}; build it, or give its path with --pendula")
    if options.repeats < 1:
        parser.error(f"--repeats is {options.repeats}; give 1 or more")
    return options


def main() -> None:
    options = read_options()
    WORK.mkdir(parents=True, exist_ok=True)
    job = Job(64 if options.quick else 256)
    contenders: dict[str, Callable[[], Run]] = {}
    for label, model in MODELS.items():
        study = WORK / f"{label}.yaml"
        study.write_text(job.study(model))
        for device in options.devices:
            contender = partial(run_pendula, options.pendula.resolve(), study, device)
            contender()  # fills the caches
            contenders[f"pendula {device} {label}"] = contender
    contenders["heyoka"] = partial(fastest_rival(job).run, job.q1, job.q2)

    # They take turns, so that a change in the machine's load or clock falls on all alike.
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(options.repeats):
        for name, run in contenders.items():
            runs[name].append(run())
    report(job, runs)


if __name__ == "__main__":
    main()
