"""The backbone by incremental SAT: which placements are in every model, and which in none.

Each *probe* is one call of the SAT solver, under one assumption. A model settles many placements at
once, since all that it has are in some tiling. A refutation settles one, and is added as a unit
clause, which makes later probes easier. So a slow probe is put off until the others have been made.
"""

import math
from collections import deque

import numpy as np
from pysat.solvers import Solver

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.placements import Placements
from tilesat.errors import WrongAnswer
from tilesat.model import Array, Backbone
from tilesat.runtime.run import Run

#: A probe goes to the back of the queue after so many conflicts.
_TURN = 5_000
#: In the queue, this stands for the probe whether there is any model.
_NO_ASSUMPTION = 0


class BackboneSearch:
    """A search that can be paused. Option ``j`` is the variable ``j + 1``.

    ``order`` has the options, the likeliest first: their models are soon found, and settle most of
    the others.
    """

    def __init__(self, solver: Solver, cover: Placements, order: Array) -> None:
        self._solver = solver
        self._order = order
        self.cover = cover
        self._seen_chosen = np.zeros(len(order), bool)
        self._seen_absent = np.zeros(len(order), bool)
        #: The literals that may yet be true in some model.
        self._queue = deque([_NO_ASSUMPTION])
        #: Whether the formula is known to have no model.
        self.is_refuted = False
        #: The options that are known to be in every model, and in none.
        self.always = np.zeros(len(order), bool)
        self.never = np.zeros(len(order), bool)

    @property
    def is_done(self) -> bool:
        """Whether every probe has been answered."""
        return not self._queue

    def advance(self, run: Run, conflicts: float = math.inf) -> None:
        """Go on until all is settled, or about so many more conflicts are spent."""
        limit = self._conflicts + conflicts
        while self._queue and self._conflicts < limit:
            literal = self._queue.popleft()
            if not self._is_seen(literal):
                before = self._conflicts
                self._probe(literal)
                run.progress("finding the backbone", self._share_settled())
                run.record(probes=1, conflicts=self._conflicts - before)

    def finished(self, run: Run) -> Backbone | None:
        """Go on to the end. Return the backbone, or ``None`` if there is no tiling."""
        self.advance(run)
        if self.is_refuted:
            return None
        return Backbone.among(self.cover.all_tiles, in_every=self.always, in_any=~self.never)

    @property
    def _conflicts(self) -> int:
        return int(self._solver.accum_stats()["conflicts"])

    def _is_seen(self, literal: int) -> bool:
        seen = self._seen_chosen if literal > 0 else self._seen_absent
        return literal != _NO_ASSUMPTION and bool(seen[abs(literal) - 1])

    def _probe(self, literal: int) -> None:
        self._solver.conf_budget(_TURN)
        with interruptible(self._solver):
            has_model = self._solver.solve_limited([] if literal == _NO_ASSUMPTION else [literal])
        if has_model is None:
            self._queue.append(literal)
        elif has_model:
            self._note(np.array(self._solver.get_model()[: len(self._order)], np.int64))
            if literal == _NO_ASSUMPTION:
                variables = self._order + 1
                self._queue.extend([*variables.tolist(), *(-variables).tolist()])
        elif literal == _NO_ASSUMPTION:
            self.is_refuted = True
        else:
            self._solver.add_clause([-literal])
            settled = self.never if literal > 0 else self.always
            settled[abs(literal) - 1] = True

    def _note(self, model: Array) -> None:
        # A solver leaves the variables that are in no clause out of its model. They count as false.
        is_chosen = np.zeros(len(self._order), bool)
        is_chosen[model[model > 0] - 1] = True
        if not self.cover.is_solved_by(np.flatnonzero(is_chosen)):
            raise WrongAnswer("the formula has a model whose placements are no tiling")
        self._seen_chosen |= is_chosen
        self._seen_absent |= ~is_chosen

    def _share_settled(self) -> float:
        is_settled = self.always | self.never | (self._seen_chosen & self._seen_absent)
        return float(is_settled.sum() / max(1, len(is_settled)))
