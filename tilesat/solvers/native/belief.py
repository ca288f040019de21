"""Find a tiling by reinforced belief propagation. A failure proves nothing.

Reinforcement feeds each placement's belief back into itself. When it is weak, the beliefs *melt*
into a fractional tiling, and when it is strong, they *freeze* to 0 or 1. Each round goes from weak
to strong, until one freezes without a *fault*: a cell that is uncovered or covered twice.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from tilesat.algorithms.belief.lattice import lay_out
from tilesat.algorithms.belief.messages import Network
from tilesat.cover.placing import placements
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Instance, Question, Solve, Tiling, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver

#: The strength of reinforcement at which every round starts.
_MELTED = 0.02
#: For each round in turn, its final strength, and its *scatter*: the standard deviation of a random
#: bias. Tight boards need gentle rounds without bias, large boards gain from bias, and loose boards
#: freeze only in a strong round.
_ROUNDS = ((0.2, 1.0), (0.13, 0.0), (0.16, 0.7), (0.13, 0.0), (0.3, 0.7), (0.16, 0.0), (2.0, 0.0))


class Belief(Solver):
    """Tiles large hard regions with pieces in unlimited supply. It may give up."""

    name = "belief"
    summary = "reinforced belief propagation: tiles large hard regions, but may give up"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "sweeps": Setting(
            0, "give up after so many iterations; 0 is 10,000 plus the area squared", least=0
        )
    }

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if not all(piece.unlimited for piece in instance.pieces):
            return "it does not take piece counts"
        if instance.board.wrap:
            return "it does not take boards with glued ends"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        with run.encoding():
            cover = placements(instance)
            if not cover.required.any():
                return Tiling()
            reached = np.bincount(cover.items, minlength=cover.n_items) > 0
            stranded = cover.cells[cover.required & ~reached]
            if len(stranded):
                return Untileable(f"No piece fits over cell {stranded[0].tolist()}.")
            network = Network(lay_out(cover, run.memory), cover.required, run.seed)
        budget = self.settings["sweeps"] or (10_000 + cover.n_items**2)
        fewest = cover.n_items
        for strengths, scatter in _rounds(cover.n_items, budget):
            iterations, faults = network.iterate(strengths, scatter)
            run.record(sweeps=iterations)
            if not faults:
                return cover.tiling(network.chosen())
            fewest = min(fewest, faults)
            run.progress(f"belief propagation: at best {fewest:,} cells bare or covered twice")
        raise BudgetSpent(
            f"belief found no tiling in {budget:,} iterations, and cannot tell whether there is "
            "one: try a complete solver, such as auto"
        )


def _rounds(area: int, budget: int) -> Iterator[tuple[Array, float]]:
    """Yield the arguments of `Network.iterate` for each round, up to ``budget`` iterations."""
    # The iterations in a round grow with the board's side, since messages need time to cross it.
    length = max(1200, 25 * math.isqrt(area))
    largeness = min(1, area / 10_000)  # Only a board of 10,000 cells or more gets the full bias.
    schedule = itertools.cycle(_ROUNDS)
    for spent in range(0, budget, length):
        frozen, scatter = next(schedule)
        iterations = min(length, budget - spent)
        yield np.linspace(_MELTED, frozen, iterations), scatter * largeness


SOLVER = Belief
