"""pendula against itself: threads, a small map's delay, and growth with the cells."""

import os
import tempfile
from functools import partial
from unittest.mock import patch

from flip_map import standard_study
from harness import ROOT, Bench, Run


def compare(bench: Bench) -> None:
    small = (ROOT / "configs/flip-map.yaml").read_text().replace("1024", "64")

    def with_cold_cache() -> Run:
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, XDG_CACHE_HOME=cache):
            return bench.pendula(small, "status", threads=2)

    runs = bench.race(
        {
            "one": partial(bench.pendula, standard_study(), "status"),
            "two": partial(bench.pendula, standard_study(), "status", threads=2),
            "tenfold": partial(bench.pendula, standard_study(columns=2560), "status"),
            "small": partial(bench.pendula, small, "status", threads=2),
            "cold": with_cold_cache,
        }
    )
    wall = {name: run.wall_seconds for name, run in runs.items()}
    print(f"\nThe standard job on two threads: {wall['one'] / wall['two']:.2f} times as fast")
    print(f"Ten times the cells: {runs['tenfold'].seconds / runs['one'].seconds:.2f} times as long")
    print(f"A 64 x 64 map: {wall['small']:.2f} s, and {wall['cold']:.2f} s with a cold cache")
