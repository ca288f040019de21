"""The events that only the pipeline reports, beside those that any solver may."""

from dataclasses import dataclass

from tilesat.model import Cell, Untileable
from tilesat.runtime.events import Event


@dataclass(frozen=True)
class CoreShrunk(Event):
    """A refutation, and the smallest core of it so far. They stand if a limit ends the search."""

    refutation: Untileable
    core: frozenset[Cell]
