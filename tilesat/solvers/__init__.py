"""The contract that a solver keeps, the registry, one adapter for each method, and the planner."""

from tilesat.runtime.run import Run
from tilesat.solvers.base import Solver
from tilesat.solvers.settings import Setting

__all__ = ["Run", "Setting", "Solver"]
