"""Find the fewest pieces that leave room for no other, by trying one, then two, and so on.

Each placement that still fits must be *blocked*: by one that overlaps it, or by using up its piece.
The search branches on the blockers of the placement that has the fewest. Sets of placements are
Python's integers.
"""

import itertools
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined
from tilesat.model import Array, Instance, Question
from tilesat.model.arrays import as_lists
from tilesat.runtime.run import Run
from tilesat.solvers.bases.cover import CoverSolver

#: The table of overlaps has a bit for each two placements.
_MOST_PLACEMENTS = 30_000
#: The placement to branch on is the best of so many.
_CANDIDATES = 40


class Blockers(CoverSolver):
    """Quick where a handful of pieces block a board, and hopeless where dozens are needed."""

    name = "blockers"
    summary = "iterative deepening for min-maximal; for boards that a few pieces block"
    questions = frozenset({"optimize"})
    features = frozenset({"maximal"})
    honours = frozenset()
    needs_board = True

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        if not question.wants_maximal:
            return "its only goal is min-maximal"
        if isinstance(instance, Instance) and any(piece.least for piece in instance.pieces):
            return "it takes no piece that must be used"
        return None

    def solution(self, cover: ExactCover, run: Run) -> Array:
        if cover.n_options > _MOST_PLACEMENTS:
            raise Declined(f"it takes up to {_MOST_PLACEMENTS:,} placements")
        search = _Search(cover)
        n_pieces = 0
        while (found := search.blocking(search.everything, search.everything, n_pieces)) is None:
            n_pieces += 1
            run.bounded(n_pieces)
        return np.array(found, np.int64)


class _Search:
    def __init__(self, cover: ExactCover) -> None:
        holders = [_set_of(options) for options in as_lists(*cover.by_item)]
        cells = as_lists(cover.start, cover.items)
        #: For each placement, those that share a cell with it, itself included.
        self.overlapping = [reduce(or_, (holders[cell] for cell in own)) for own in cells]
        self.kind = cover.kind.tolist()
        kinds = range(len(cover.supplies))
        self.of_kind = [_set_of(np.flatnonzero(cover.kind == kind).tolist()) for kind in kinds]
        plenty = cover.n_items + 1
        #: The copies that are left of each piece.
        self.left = [plenty if each.most is None else each.most for each in cover.supplies]
        self.everything = sum(self.of_kind[kind] for kind in kinds if self.left[kind])

    def blocking(self, fitting: int, allowed: int, n_pieces: int) -> list[int] | None:
        """Return at most so many ``allowed`` placements that block all ``fitting`` ones, if any."""
        if not fitting:
            return []
        if n_pieces == 0:
            return None
        allowed &= fitting
        blockers = (allowed & self._blockers_of(each, n_pieces) for each in _members(fitting))
        if n_pieces == 1:
            branches = _in_all(blockers)
        else:
            branches = min(itertools.islice(blockers, _CANDIDATES), key=int.bit_count)
        for option in _members(branches):
            allowed ^= 1 << option  # Later branches need not try it again.
            kind = self.kind[option]
            self.left[kind] -= 1
            blocked = self.overlapping[option] | (0 if self.left[kind] else self.of_kind[kind])
            others = self.blocking(fitting & ~blocked, allowed, n_pieces - 1)
            self.left[kind] += 1
            if others is not None:
                return [option, *others]
        return None

    def _blockers_of(self, option: int, n_pieces: int) -> int:
        kind = self.kind[option]
        can_run_out = self.left[kind] <= n_pieces
        return self.overlapping[option] | (self.of_kind[kind] if can_run_out else 0)


def _set_of(options: list[int]) -> int:
    return sum(1 << option for option in options)


def _members(options: int) -> Iterator[int]:
    while options:
        lowest = options & -options
        yield lowest.bit_length() - 1
        options ^= lowest


def _in_all(sets: Iterator[int]) -> int:
    """Return the intersection of some sets, and stop as soon as it is empty."""
    common = next(sets)
    while common and (other := next(sets, None)) is not None:
        common &= other
    return common


SOLVER = Blockers
