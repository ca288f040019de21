"""The base of the solvers that see an instance only as an exact cover."""

from collections import defaultdict
from collections.abc import Iterator

from tilesat.cover.exact_cover import ExactCover, Placements
from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.model import RULES, Array, Count, Enumerate, Instance, Tiling
from tilesat.solvers import Run, Solver
from tilesat.solvers.contract import Counts

#: What a solver honours if it reads a cover's constraints.
ANY_COVER = RULES | {"bare"}


class CoverSolver(Solver):
    """Subclasses write `solutions`, and may count faster than by walking through them."""

    features = frozenset({"weighted", "distinct", "by"})
    #: Whether a symmetric count may have a folded cover, which lies on no board.
    folds = True

    def cover(self, instance: Instance) -> Placements:
        """Return the placements, with the cells in the order that suits the method."""
        return placements(instance)

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        """Yield the options of each solution."""
        raise NotImplementedError

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        """Return the number of solutions."""
        return run.count(self.solutions(cover, run))

    def tilings(self, instance: Instance, question: Enumerate, run: Run) -> Iterator[Tiling]:
        with run.encoding():
            cover = self.cover(instance)
        return map(cover.tiling, self.solutions(cover, run))

    def count(self, instance: Instance, question: Count, run: Run) -> Counts:
        with run.encoding():
            cover = cover_for(self.cover(instance), question, self.folds)
        if cover.marks is not None:
            counts: dict[int, int] = defaultdict(int)
            for chosen in self.solutions(cover, run):
                weight = cover.weight_of(chosen) if question.weighted else 1
                counts[int(cover.marks[chosen].sum())] += weight
            return counts
        if question.weighted:
            return sum(map(cover.weight_of, self.solutions(cover, run)))
        return self.count_solutions(cover, run)
