"""Find solvers by name: the built-in ones, plug-ins, and the entry points."""

from tilesat.runtime import clock
from tilesat.solvers.catalogue import REGISTRY
from tilesat.solvers.contract import Solver

_loaded: dict[str, type[Solver]] = {}


def names() -> list[str]:
    """Return the name of every solver, without loading any."""
    return sorted(REGISTRY.names())


def find(name: str) -> type[Solver]:
    """Load the solver of a name, and with it the libraries that it needs."""
    # A solver added at run time is looked up afresh, since its name may have been given to another.
    if name not in _loaded or name in REGISTRY.added:
        with clock.importing():
            _loaded[name] = REGISTRY.find(name)
    return _loaded[name]
