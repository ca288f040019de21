"""The base of the solvers that need no geometry, and see every problem as an exact cover."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from tilesat.cover.asking import Decodable, cover_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.errors import WrongAnswer
from tilesat.model import (
    RULES,
    Array,
    Backbone,
    Count,
    Counts,
    Enumerate,
    FindBackbone,
    FindMarginals,
    Instance,
    Marginals,
    Optimize,
    Question,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.plugins import is_foreign
from tilesat.runtime.events import Improved
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class CoverSolver(Solver):
    """A solver of exact covers. It is handed an `ExactCover`, and answers with arrays of options.

    Writing `solutions` is enough to solve, count and list; and to find marginals and backbones, if
    those are declared. The solutions must keep to the cover's ``multiplicities`` and
    ``constraints``, unless `why_not` and ``honours`` rule those out.
    """

    features = frozenset({"weighted", "distinct", "by"})
    honours = RULES
    needs_board = False
    #: Whether symmetric tilings may be counted on a folded cover. Turn it off if the solver needs
    #: the board, which a folded cover lacks.
    may_fold = True

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        """Yield the options of each solution."""
        raise NotImplementedError

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        """Return one solution, or say why there is none.

        A solver that declares ``optimize`` returns a cheapest one if the cover has ``costs``, and
        may pass better and better ones to ``run.improved`` on the way.
        """
        for options in self.solutions(cover, run):
            return options
        return self.exhausted()

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        """Return the number of solutions."""
        return run.count(self._solutions_to_count(cover, run))

    def place(self, instance: Instance) -> Placements:
        """Return an instance's placements, with the cells in the order that suits the method."""
        return placements(instance)

    def why_not(self, instance: Problem, question: Question[Any]) -> str | None:
        return None

    # The questions of the contract, answered by those methods.

    def cover_of(self, problem: Problem, run: Run) -> Decodable:
        """Return a problem as an exact cover."""
        if not isinstance(problem, Instance):
            return problem
        with run.encoding():
            return self.place(problem)

    def tilings(self, instance: Problem, question: Enumerate, run: Run) -> Iterator[Tiling]:
        cover = self.cover_of(instance, run)
        return map(cover.tiling, self.solutions(cover, run))

    def solve(self, instance: Problem, question: Solve, run: Run) -> Tiling | Untileable:
        cover = self.cover_of(instance, run)
        found = self.solution(cover, run)
        return found if isinstance(found, Untileable) else cover.tiling(found)

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        cover = self.cover_of(instance, run)
        with run.encoding():
            with_costs = cover_for(cover, question)

        def as_tiling(event: Improved) -> Improved:
            return Improved(cover.tiling(cast(Array, event.solution)))

        found = self.solution(with_costs, run.restating(Improved, as_tiling))
        return found if isinstance(found, Untileable) else cover.tiling(found)

    def count(self, instance: Problem, question: Count, run: Run) -> Counts:
        whole = self.cover_of(instance, run)
        with run.encoding():
            cover = cover_for(whole, question, may_fold=self.may_fold)
        if cover.marks is not None:
            by_copies: dict[int, int] = defaultdict(int)
            for options in self._solutions_to_count(cover, run):
                copies = int(cover.marks[options].sum())
                by_copies[copies] += cover.weight_of(options) if question.weighted else 1
            return by_copies
        if question.weighted:
            return sum(map(cover.weight_of, self._solutions_to_count(cover, run)))
        return self.count_solutions(cover, run)

    def marginals(
        self, instance: Instance, question: FindMarginals, run: Run
    ) -> Marginals | Untileable:
        cover = cast(Placements, self.cover_of(instance, run))
        total, uses = self._tally(cover, run)
        return Marginals(cover.all_tiles, uses / total) if total else self.exhausted()

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        cover = cast(Placements, self.cover_of(instance, run))
        total, uses = self._tally(cover, run)
        if not total:
            return self.exhausted()
        return Backbone.among(cover.all_tiles, in_every=uses == total, in_any=uses > 0)

    def _tally(self, cover: ExactCover, run: Run) -> tuple[int, Array]:
        """Return the number of solutions, and how many of them use each option."""
        total = 0
        uses = np.zeros(cover.n_options, np.int64)
        for options in self._solutions_to_count(cover, run):
            uses[np.asarray(options, np.int64)] += 1
            total += 1
            run.found(total)
        return total, uses

    def _solutions_to_count(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        """Return the solutions. A plug-in's are checked, since the count itself cannot be."""
        solutions = self.solutions(cover, run)
        return _checked(solutions, cover) if is_foreign(self) else solutions


def _checked(solutions: Iterator[Array], cover: ExactCover) -> Iterator[Array]:
    for options in solutions:
        as_array = np.asarray(options, np.int64)
        if not cover.is_solved_by(as_array):
            raise WrongAnswer(
                "the solver counted options that overlap, leave an item uncovered, "
                "or break one of the cover's multiplicities or constraints"
            )
        yield as_array
