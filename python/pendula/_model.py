"""A model from Python: the keys of a model file, in text or in SymPy."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any

from ._library import library
from ._plain import Speller, is_matrix, is_symbolic, plain

# Their formulas may use the names under `let`.
AFTER_LET = (
    "bodies",
    "potential",
    "lagrangian",
    "hamiltonian",
    "forces",
    "constraints",
    "contacts",
    "clock",
    "equations",
)


def derived_names(coordinate: str) -> tuple[str, str]:
    """Those of its rate and, by default, of its momentum."""
    is_numbered = re.fullmatch("q[0-9]*", coordinate)
    return f"{coordinate}_dot", f"p{coordinate[1:]}" if is_numbered else f"p_{coordinate}"


def spellings(name: str) -> Iterator[str]:
    r"""Names that may stand for a symbol, the best first. \theta_{1} gives theta_1."""
    stem = re.sub(r"\W+", "_", re.sub(r"#[0-9]+$|[\\{}]", "", name)).strip("_")
    return chain([name, stem, f"{stem}_", f"v_{stem}"], (f"v{number}" for number in count(1)))


def is_allowed(name: str) -> bool:
    return name.isprintable() and library.pd_name_is_allowed(name.encode())


def items_of(value: Any) -> list[Any]:
    is_collection = is_matrix(value) or (isinstance(value, Iterable) and not isinstance(value, str))
    return list(value) if is_collection else []


class Model:
    """A mechanism, by the keys of a model file. A name may be a text, a SymPy symbol or a dynamic
    symbol, and a formula a text or a SymPy expression:

        Model(coordinates=[theta], angles=[theta], lagrangian=L, parameters={g: 9.81})

    `constraints` may also be a list. `run` checks the model, and str() gives its model file.
    """

    def __init__(self, **keys: Any) -> None:
        self._names: dict[str, str] = {}  # by SymPy's name
        self._taken: set[str] = set()
        self._declare_all(keys)
        constraints = keys.get("constraints")
        if isinstance(constraints, list | tuple) or is_matrix(constraints):
            constraints = {f"c{i + 1}": each for i, each in enumerate(items_of(constraints))}
        if isinstance(constraints, Mapping):
            keys["constraints"] = {
                name: each.lhs - each.rhs if getattr(each, "is_Equality", False) else each
                for name, each in constraints.items()
            }

        self._let: dict[str, Any] = {}
        sharing = self._speller(shares=True)
        if isinstance(keys.get("let"), Mapping):
            for name, formula in keys.pop("let").items():  # each after the parts that it uses
                self._let.update(plain({name: formula}, "let", sharing))
        self.keys: dict[str, Any] = {
            key: plain(value, key, sharing if key in AFTER_LET else self.name_of)
            for key, value in keys.items()
            if value is not None
        }
        if self._let:
            self.keys.setdefault("let", self._let)

    def name_of(self, symbol: Any) -> str:
        """The name that a symbol, or a coordinate's derivative, has in studies and results."""
        return self._speller(shares=False)(symbol)

    def __str__(self) -> str:
        return "".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in self.keys.items()
        )

    def __repr__(self) -> str:
        return f"Model({', '.join(f'{key}={value!r}' for key, value in self.keys.items())})"

    def _declare_all(self, keys: Mapping[str, Any]) -> None:
        """Texts keep their names, since formulas in text may use them."""
        coordinates = items_of(keys.get("coordinates", keys.get("variables")))
        others = [
            each for key in ("momenta", "parameters", "let") for each in items_of(keys.get(key))
        ]
        self._taken.update(each for each in coordinates + others if isinstance(each, str))
        has_momenta = "momenta" in keys or "variables" in keys
        for coordinate in coordinates:
            name = self._declare(coordinate) if is_symbolic(coordinate) else str(coordinate)
            self._taken.update(derived_names(name)[: 1 if has_momenta else 2])
        for symbol in filter(is_symbolic, others):
            self._declare(symbol)
        for coordinate in filter(is_symbolic, coordinates):  # as LaTeX has its rate and momentum
            own, (rate, momentum) = coordinate.name, derived_names(self._declare(coordinate))
            self._names.setdefault(rf"\dot{{{own}}}", rate)
            for spelling in f"p_{own}", f"p_{{{own}}}":
                self._names.setdefault(spelling, momentum)

    def _declare(self, symbol: Any) -> str:
        from . import _formulas

        if time := _formulas.time_of(symbol):
            self._names[time] = "t"
        own = _formulas.name_of(symbol)
        if own not in self._names:
            self._names[own] = self._take_first_free(spellings(own))
        return self._names[own]

    def _take_first_free(self, names: Iterable[str]) -> str:
        name = next(each for each in names if each not in self._taken and is_allowed(each))
        self._taken.add(name)
        return name

    def _define(self, formula: str) -> str:
        name = self._take_first_free(f"part{number}" for number in count(len(self._let) + 1))
        self._let[name] = formula
        return name

    def _speller(self, shares: bool) -> Speller:
        printers: list[Any] = []  # one at most, made only if SymPy is in use

        def spell(value: Any) -> str:
            if isinstance(value, str):
                return value
            if not printers:
                from . import _formulas

                define = self._define if shares else None
                printers.append(_formulas.Printer(self._names, self._let, define))
            return str(printers[0].doprint(value))

        return spell
