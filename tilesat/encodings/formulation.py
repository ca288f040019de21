"""What a formulation is, and how to find one by its name."""

from functools import partial
from typing import ClassVar

from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.model import Instance
from tilesat.plugins import PlugIn, Registry, modules_of

REGISTRY = Registry(
    "formulation",
    "tilesat.formulations",
    partial(modules_of, "tilesat.encodings.formulations", "FORMULATION"),
)


class Formulation(PlugIn):
    """A choice of variables and clauses that says: the chosen placements tile the board.

    The formula starts with one variable for each placement, from 1 up. Those that are true in a
    model must be a tiling, and every tiling must have a model. More variables need not be
    determined by them. Piece counts and rules are added afterwards, for every formulation alike.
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

    def __str__(self) -> str:
        return getattr(self, "name", type(self).__name__)
