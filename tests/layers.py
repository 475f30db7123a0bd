#!/usr/bin/env python3
"""layers.py [ROOT]: checks that includes point the way that the architecture page says, that no module
is in a circle, and that no type name is defined in two files. A module is NAME.h with NAME.c."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from os.path import normpath
from pathlib import Path

# A folder may include itself, those listed, and whatever those may include.
LAYERS = {
    "kernels": [],
    "host/include": [],
    "host/base": ["host/include"],
    "host/input": ["host/base"],
    "host/symbolic": ["host/input", "kernels"],
    "host/model": ["host/symbolic"],
    "host/result": ["host/base", "kernels"],
    "host/codegen": ["host/model"],
    "host/study": ["host/codegen", "host/result"],
    "host/backend": ["host/base", "kernels"],
    "host/engine": ["host/study", "host/backend"],
    "host/orbits": ["host/engine"],
    "host/basins": ["host/engine"],
    "host/store": ["host/engine"],
    "host/cluster": ["host/store"],
    "analysis": ["host/model", "host/result"],
    "host/api": ["host/cluster", "host/orbits", "host/basins", "analysis"],
    "host/explorer": ["host/basins", "analysis"],
    "host/cli": ["host/base"],
}

Includes = dict[str, list[str]]


def layer_of(file: str) -> str:
    return next((layer for layer in LAYERS if file.startswith(f"{layer}/")), "")


def is_allowed(layer: str, included: str) -> bool:
    return layer == included or any(is_allowed(below, included) for below in LAYERS[layer])


def find_includes(texts: dict[str, str]) -> Includes:
    def resolve(file: str, name: str) -> str:
        folders = Path(file).parent, Path("host"), Path(), Path("host/include"), Path("kernels")
        return next((path for each in folders if (path := normpath(each / name)) in texts), name)

    pattern = re.compile(r'^#include "(.*)"', re.MULTILINE)
    return {file: [resolve(file, name) for name in pattern.findall(texts[file])] for file in texts}


def wrong_directions(includes: Includes) -> Iterator[str]:
    for file, names in includes.items():
        if not layer_of(file):
            yield f"{file} is in no folder that layers.py knows"
            continue
        for name in names:
            if not is_allowed(layer_of(file), layer_of(name)):
                yield f"{file} may not include {name}"


def circles(includes: Includes) -> Iterator[str]:
    modules: dict[str, set[str]] = defaultdict(set)
    for file, names in includes.items():
        modules[file[:-2]] |= {name[:-2] for name in names} - {file[:-2]}
    while True:
        try:
            TopologicalSorter(modules).prepare()
            return
        except CycleError as error:
            circle = error.args[1]
            modules[circle[1]].remove(circle[0])
            yield f"these include each other in a circle: {', '.join(circle[1:])}"


def twice_defined(texts: dict[str, str]) -> Iterator[str]:
    pattern = re.compile(
        r"^typedef [^;{(]*(?:\{[^\n]*\}|\{.*?^\})?[ *]*\b(\w+);", re.MULTILINE | re.DOTALL
    )
    files: dict[str, set[str]] = defaultdict(set)
    for file, text in texts.items():
        for name in pattern.findall(text):
            files[name].add(file)
    for name, places in files.items():
        if len(places) > 1:
            yield f"the type {name} is defined in {' and '.join(sorted(places))}"


def main(root: Path) -> int:
    paths = (
        path for top in ("kernels", "host", "analysis") for path in (root / top).rglob("*.[ch]")
    )
    texts = {str(path.relative_to(root)): path.read_text() for path in sorted(paths)}
    includes = find_includes(texts)
    problems = [*wrong_directions(includes), *circles(includes), *twice_defined(texts)]
    print(*problems, f"{len(problems)} problems in {len(texts)} files", sep="\n")
    return 1 if problems or not texts else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
