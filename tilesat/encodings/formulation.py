"""What a formulation is, and how to find one by its name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.model import Instance
from tilesat.plugins import PlugIn, Registry, modules_of
from tilesat.settings import Configurable, spelling

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

REGISTRY = Registry(
    "formulation",
    "tilesat.formulations",
    partial(modules_of, "tilesat.encodings.formulations", "FORMULATION"),
)


class Formulation(PlugIn, Configurable):
    """A choice of variables and clauses that says: the chosen placements tile the board.

    The formula starts with one variable for each placement, from 1 up. Those that are true in a
    model must be a tiling, and every tiling must have a model. More variables need not be
    determined by them. Piece counts and rules are added afterwards, for every formulation alike.

    It writes `build`, or `build_cpsat` if it is for CP-SAT alone, or both.
    """

    _registry = REGISTRY
    #: One line for ``tilesat formulations``.
    summary: ClassVar[str] = ""

    def why_not(self, instance: Instance) -> str | None:
        """Return why the formulation does not cover an instance, or ``None``."""
        return None

    def build(self, placements: Placements, cnf: Cnf) -> None:
        """Add variables and clauses to the formula."""
        raise NotImplementedError("a formulation needs the method build")

    def build_cpsat(
        self, placements: Placements, model: CpModel, variables: Mapping[int, IntVar]
    ) -> None:
        """Add variables, constraints and any search strategy to a CP-SAT model.

        ``variables`` has the Boolean of each placement, by its number from 1. This version adds the
        clauses of `build`.
        """
        cnf = Cnf(placements.n_options)
        self.build(placements, cnf)
        cnf.pack()
        booleans = dict(variables)
        for variable in range(placements.n_options + 1, cnf.n_variables + 1):
            booleans[variable] = model.new_bool_var("")
        for clause in cnf.clauses():
            model.add_bool_or([booleans[x] if x > 0 else ~booleans[-x] for x in clause])

    def __str__(self) -> str:
        return spelling(self) if hasattr(self, "name") else type(self).__name__


def is_for_cpsat_alone(formulation: Formulation) -> bool:
    """Say whether a formulation adds something to CP-SAT's model that its clauses lack."""
    for kind in type(formulation).__mro__:
        if "build" in vars(kind):
            break
        if "build_cpsat" in vars(kind):
            return True
    return False
