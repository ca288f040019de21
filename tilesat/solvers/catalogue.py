"""The registry of solvers. A built-in one is a module, which is loaded when it is first named."""

from tilesat.plugins import Loader, Registry, loader, modules_of


def _built_in() -> dict[str, Loader]:
    """Return the loaders. Each module has its solver's name, and sets ``SOLVER``."""
    loaders = {"auto": loader("tilesat.solvers.planner.auto", "SOLVER")}
    for package in ("native", "libraries", "programs"):
        loaders |= modules_of(f"tilesat.solvers.{package}", "SOLVER")
    return loaders


REGISTRY = Registry("solver", "tilesat.solvers", _built_in)
