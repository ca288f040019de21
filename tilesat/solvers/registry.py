"""Find solvers by name: the modules in `methods`, and the entry points ``tilesat.solvers``."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from tilesat.errors import InputError
from tilesat.runtime import clock
from tilesat.solvers import Solver, methods

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


@cache
def _built_in() -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules(methods.__path__))


@cache
def _plugins() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="tilesat.solvers")}


def names() -> list[str]:
    """Return the name of every solver, without loading any."""
    return sorted({*_built_in(), *_plugins()})


@cache
def find(name: str) -> type[Solver]:
    """Load the solver of a name, and with it the libraries that it needs."""
    with clock.importing():
        if name in _built_in():
            found = import_module(f"{methods.__name__}.{name}").SOLVER
        elif plugin := _plugins().get(name):
            try:
                found = plugin.load()
            except Exception as error:
                raise InputError(f"cannot load solver {name} ({plugin.value}): {error}") from error
        else:
            raise InputError(f"there is no solver {name!r}; choose from {', '.join(names())}")
    if not (isinstance(found, type) and issubclass(found, Solver)):
        raise InputError(f"the entry point of solver {name} must name a subclass of tilesat.Solver")
    return found
