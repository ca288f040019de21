"""The base of the solvers that see an instance only as an exact cover."""

from collections.abc import Iterator

from tilesat.encodings.cover import ExactCover, Placements, placements
from tilesat.encodings.folding import cover_for
from tilesat.model import Array, Count, Enumerate, Instance, Tiling
from tilesat.solvers import Run, Solver


class CoverSolver(Solver):
    """Subclasses write `solutions`, and may count faster than by walking through them."""

    features = frozenset({"weighted", "distinct"})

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

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        with run.encoding():
            cover = cover_for(self.cover(instance), question)
        if question.weighted:
            return sum(map(cover.weight_of, self.solutions(cover, run)))
        return self.count_solutions(cover, run)
