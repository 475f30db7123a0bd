"""Prints SymPy's expressions as pendula's formulas. pendula reads SymPy's own notation, so only
the names and a few forms differ."""

from collections.abc import Callable, Container, Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.str import StrPrinter

from ._errors import InputError

# A longer part of a formula gets a name under `let`, and is printed only once. pendula finds the
# repeats of shorter ones itself.
LONGEST_PART = 400


def name_of(symbol: Any) -> str:
    """The name of a symbol or of a dynamic symbol, which tells apart dummies of the same name."""
    if isinstance(symbol, sympy.Dummy):
        return f"{symbol.name}#{symbol.dummy_index}"
    if isinstance(symbol, sympy.Symbol | AppliedUndef):
        return str(symbol.name)
    raise InputError(f"{symbol} cannot be a name; give a symbol, or a dynamic symbol")


def time_of(coordinate: Any) -> str | None:
    """The name of the t in a dynamic symbol q(t)."""
    if not isinstance(coordinate, AppliedUndef):
        return None
    if len(coordinate.args) != 1 or not coordinate.args[0].is_Symbol:
        raise InputError(f"the coordinate {coordinate} must be a function of the time alone")
    return name_of(coordinate.args[0])


class Printer(StrPrinter):  # type: ignore[misc]
    """`names` maps SymPy's names to the model's. `let` holds the names of formulas. `define` adds a
    formula there, and returns the name that it gave it."""

    def __init__(
        self, names: Mapping[str, str], let: Container[str], define: Callable[[str], str] | None
    ) -> None:
        super().__init__({"order": "none"})  # sorting the terms would visit shared parts many times
        self.names, self.let, self.define = names, let, define
        self.printed: dict[Any, str] = {}

    def _print(self, expr: Any, **options: Any) -> str:
        if not isinstance(expr, sympy.Expr):
            return str(super()._print(expr, **options))
        if expr not in self.printed:
            text = super()._print(expr, **options)
            is_part = len(text) > LONGEST_PART and self._print_level > 0
            self.printed[expr] = self.define(text) if self.define and is_part else text
        return self.printed[expr]

    def _print_Symbol(self, expr: Any) -> str:
        return self.names.get(name_of(expr), str(expr.name))

    _print_Dummy = _print_Symbol

    def _print_Function(self, expr: Any) -> str:
        if not isinstance(expr, AppliedUndef):
            return str(super()._print_Function(expr))
        if [self._print(each) for each in expr.args] == ["t"]:
            return self._print_Symbol(expr)
        raise InputError(f"the function {expr} has no formula; substitute one for it")

    def _print_Derivative(self, expr: Any) -> str:
        by_time = [self._print(each) for each in expr.variables] == ["t"]
        if by_time and isinstance(expr.expr, AppliedUndef):
            name = self._print(expr.expr)
            return f"Derivative({name}, t)" if name in self.let else f"{name}_dot"
        done = expr.replace(sympy.re, sympy.Id).replace(sympy.im, lambda _: sympy.S.Zero).doit()
        return str(super()._print_Derivative(expr)) if done == expr else f"({self._print(done)})"

    def _print_Float(self, expr: Any) -> str:
        return repr(float(expr))

    def _print_Exp1(self, expr: Any) -> str:
        return "exp(1)"

    # SymPy takes a symbol to be complex unless it is told otherwise. Here all are real.
    def _print_re(self, expr: Any) -> str:
        return f"({self._print(expr.args[0])})"

    _print_conjugate = _print_re

    def _print_im(self, expr: Any) -> str:
        return "0"

    def _print_Equality(self, expr: Any) -> str:
        left, right = map(self._print, expr.args)
        return f"(({left} <= {right}) & ({left} >= {right}))"

    def _print_Unequality(self, expr: Any) -> str:
        left, right = map(self._print, expr.args)
        return f"(({left} < {right}) | ({left} > {right}))"

    def _print_Not(self, expr: Any) -> str:
        if expr.args[0].is_Symbol:
            raise InputError(f"{expr} is no comparison; give one, as in {expr.args[0]} > 0")
        return f"({self._print(expr.to_nnf(simplify=False))})"

    _print_ITE = _print_Not

    def _print_ImaginaryUnit(self, expr: Any) -> str:
        raise InputError(f"a formula holds {expr}; pendula needs real, finite numbers")

    _print_Infinity = _print_NegativeInfinity = _print_ImaginaryUnit
    _print_ComplexInfinity = _print_NaN = _print_ImaginaryUnit
