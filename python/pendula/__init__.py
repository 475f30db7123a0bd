"""Ensembles of pendulums and other mechanisms, integrated with symplectic methods.

import pendula
flips = pendula.run("flip-map", parameters={"m2": 3})
pendula.plot(flips)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._dataset import summary
    from ._errors import InputError, PendulaWarning, RunError
    from ._model import Model
    from ._plot import plot
    from ._run import open, run

__all__ = ["InputError", "Model", "PendulaWarning", "RunError", "open", "plot", "run", "summary"]

# Each name is imported when it is first used, so that the `pendula` command need not wait for
# xarray, nor a run for Matplotlib.
_MODULES = {
    "InputError": "_errors",
    "Model": "_model",
    "PendulaWarning": "_errors",
    "RunError": "_errors",
    "__version__": "_library",
    "open": "_run",
    "plot": "_plot",
    "run": "_run",
    "summary": "_dataset",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pendula' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return list(_MODULES)
