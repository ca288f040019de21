"""The events that only the pipeline reports, beside those that any solver may."""

from dataclasses import dataclass

from tilesat.model import Cell, Untileable
from tilesat.runtime.events import Event


@dataclass(frozen=True)
class CoreShrunk(Event):
    """A refutation, and the smallest *core* so far: a set of cells that cannot all be covered.

    These are the result if a limit ends the search for a minimal core.
    """

    refutation: Untileable
    core: frozenset[Cell]
