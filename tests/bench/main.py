"""Compare pendula with its peers, at equal accuracy. Start this with tests/bench/run, on a quiet
machine. pendula is timed as a whole process; the peers only while they integrate. No one pays for
compilation."""

import argparse
from pathlib import Path

import attractors
import encounters
import flip_map
import mechanisms
import recording
import scaling
import smooth
import waiting
import work_precision
from harness import ROOT, WORK, Bench

PARTS = {
    "flips": flip_map.compare,
    "others": flip_map.compare_others,
    "states": smooth.compare_states,
    "lyapunov": smooth.compare_exponents,
    "energy": smooth.compare_energies,
    "mechanisms": mechanisms.compare,
    "encounters": encounters.compare,
    "basins": attractors.compare_basins,
    "lorenz": attractors.compare_lorenz,
    "recording": recording.compare,
    "scaling": scaling.compare,
    "waiting": waiting.compare,
    "precision": work_precision.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--pendula", type=Path, default=ROOT / "build/pendula", help="the binary")
    parser.add_argument("--repeats", type=int, default=2, help="timed runs after the first")
    options = parser.parse_args()
    if not options.pendula.is_file():
        parser.error(f"there is no {options.pendula}; build it, or give its path with --pendula")
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for part in options.parts or PARTS:
        PARTS[part](Bench(options.pendula.resolve(), max(options.repeats, 0)))


if __name__ == "__main__":
    main()
