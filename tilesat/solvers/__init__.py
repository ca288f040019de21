"""The contract that a solver keeps, the registry, one adapter for each method, and the planner."""

from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver

__all__ = ["Run", "Setting", "Solver"]
