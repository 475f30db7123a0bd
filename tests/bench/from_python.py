"""The cost of calls from Python, beside the tool of release 77b3998. Run it with a Python that has
the package, on a quiet machine."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pendula
from release import RELEASE, build_release

SHORT = "study: trajectory\nmodel: double-pendulum\ntime: 1\nsamples: 11\ninitial: {q1: 1, q2: 2}\n"
CALLS, STARTS = 10_000, 1_000_000


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def compare_short_calls(folder: Path) -> None:
    """The two take turns, so that a slow spell hits both."""
    turns = 10
    study = folder / "short.yaml"
    study.write_text(SHORT)
    command = [str(build_release()), "run", str(study), f"-o={folder}/out", "--overwrite", "-q"]
    calls, tools, sizes = [], [], []
    for _ in range(1 + turns):
        times = [
            seconds_of(lambda: pendula.run(study, initial={"q1": np.random.uniform(0, 3)}))
            for _ in range(CALLS // turns)
        ]
        calls.append(statistics.median(times))
        tools.append(
            statistics.median(seconds_of(lambda: subprocess.check_call(command)) for _ in range(3))
        )
        sizes.append(resident_megabytes())
    call, tool = statistics.median(calls[1:]), statistics.median(tools[1:])
    print(
        f"One short trajectory: {1e3 * call:.2f} ms, 1/{tool / call:.0f} of the tool of {RELEASE}"
    )
    print(f"The process, every {CALLS // turns} calls, in MB:", *(f"{each:.0f}" for each in sizes))


def compare_arrays(folder: Path) -> None:
    """The integration's time is what the tool reports for the same starts, from a CSV file."""
    starts = np.random.default_rng(1).uniform(-np.pi, np.pi, (2, STARTS))
    np.savetxt(folder / "starts.csv", starts.T, delimiter=",", header="q1,q2")
    study = folder / "many.yaml"
    study.write_text(
        "study: flip-time\nmodel: double-pendulum\ntime: 100\nlist: starts.csv\npicture: none\n"
    )
    tool = Path(pendula.__file__).with_name("bin") / "pendula"
    command = [str(tool), "run", str(study), f"-o={folder}/many", "--overwrite"]
    members = {"q1": starts[0], "q2": starts[1]}
    calls, integrations = [], []
    for _ in range(5):
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        integrations.append(float(report.split("Integrated in ")[1].split()[0]))
        calls.append(seconds_of(lambda: pendula.run(study, list=members, progress=False)))
    call, integration = min(calls), min(integrations)
    print(
        f"A million starts from arrays: {call:.2f} s, {call / integration:.3f} of their integration"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare_short_calls(Path(scratch))
        compare_arrays(Path(scratch))
