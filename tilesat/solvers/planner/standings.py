"""The best packing and the best bound that any entrant of an optimisation has reported."""

from dataclasses import replace
from typing import cast

from tilesat.model import Instance, Optimize, Tiling
from tilesat.runtime.events import Bounded, Event, Improved
from tilesat.runtime.run import Run


class Settled(Exception):
    """One entrant's ``packing`` has met another's bound, so neither need go on."""

    def __init__(self, packing: Tiling) -> None:
        super().__init__("a packing has met the bound")
        self.packing = packing


class Standings:
    """Passes on only those packings that beat all before them, and raises `Settled` if it can."""

    def __init__(self, instance: Instance, question: Optimize, run: Run) -> None:
        self._instance = instance
        self._question = question
        self._outer = run
        self._best: Tiling | None = None
        self._cost: int | None = None
        self._bound: int | None = None
        #: The run to give to the entrants.
        self.run = replace(run, report=self._receive)

    def _receive(self, event: Event) -> None:
        if isinstance(event, Improved):
            packing = cast(Tiling, event.solution)
            cost = self._question.total(self._instance, packing)
            if self._cost is not None and cost >= self._cost:
                return
            self._best, self._cost = packing, cost
        elif isinstance(event, Bounded):
            self._bound = event.cost if self._bound is None else max(self._bound, event.cost)
        self._outer.report(event)
        is_news = isinstance(event, Improved | Bounded)
        if is_news and self._best is not None and self._cost == self._bound:
            raise Settled(self._best)
