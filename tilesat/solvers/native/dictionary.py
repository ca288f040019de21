"""The broken-profile DP in plain Python, for counts that are over before numba would have loaded.

A state is the set of covered cells from the present one on, as the bits of an integer.
"""

import math
from collections import defaultdict
from typing import Any, ClassVar

from tilesat.cover.named_cover import Problem
from tilesat.cover.orders import along_short_side
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.errors import Declined
from tilesat.model import Count, Instance, Question
from tilesat.model.arrays import as_lists
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver


class Dictionary(Solver):
    """Counts tilings by unlimited pieces, about a hundred times more slowly than `profile`."""

    name = "dictionary"
    summary = "broken-profile DP in plain Python; for small counts, since it loads no kernel"
    questions = frozenset({"count"})
    features = frozenset({"weighted"})
    defaults: ClassVar = {
        "max_moves": Setting(0, "decline if it would try more moves; 0 is no limit", least=0)
    }

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if isinstance(instance, Instance) and not all(each.unlimited for each in instance.pieces):
            return "it takes no piece counts"
        return None

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        with run.encoding():
            moves = _moves(along_short_side(placements(instance)), weighted=question.weighted)
        budget = self.settings["max_moves"] or math.inf
        ways = {0: 1}
        for cell, own in enumerate(moves):
            tries = len(ways) * len(own)
            budget -= tries
            # The later steps are taken to be at least half as costly as this one.
            if tries * (len(moves) - cell) / 2 > budget:
                raise Declined(f"it would try over {self.settings['max_moves']:,} moves")
            ways = _after_a_cell(ways, own)
        return ways.get(0, 0)


def _moves(cover: Placements, *, weighted: bool) -> list[list[tuple[int, int]]]:
    """Return the ways to fill each cell first, each as its cells' bits and its weight."""
    a_gap = 1, 1
    moves = [[] if is_required else [a_gap] for is_required in cover.required.tolist()]
    for cells, kind in zip(as_lists(cover.start, cover.items), cover.kind.tolist(), strict=True):
        bits = sum(1 << cell - cells[0] for cell in cells)
        moves[cells[0]].append((bits, cover.supplies[kind].weight if weighted else 1))
    return moves


def _after_a_cell(ways: dict[int, int], moves: list[tuple[int, int]]) -> dict[int, int]:
    following: dict[int, int] = defaultdict(int)
    for covered, number in ways.items():
        if covered & 1:
            following[covered >> 1] += number
            continue
        for bits, weight in moves:
            if not covered & bits:
                following[(covered | bits) >> 1] += number * weight
    return following


SOLVER = Dictionary
