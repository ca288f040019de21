"""The base of the solvers that walk a `Tree`."""

from collections.abc import Iterator

from tilesat.algorithms.search.shards import are_begun, count_trees
from tilesat.algorithms.search.tree import NODES, Tree, control_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.folding import cover_for
from tilesat.cover.proxies import without_constraints
from tilesat.model import Array, Count, Instance
from tilesat.solvers import Run
from tilesat.solvers.bases.cover import ANY_COVER, CoverSolver


class SearchSolver(CoverSolver):
    """Subclasses write `tree`. Counts then use threads, checkpoints and Dask."""

    shards = True
    honours = ANY_COVER

    def tree(self, cover: ExactCover) -> Tree:
        """Return the search of a cover."""
        raise NotImplementedError

    def trees(self, cover: ExactCover, run: Run) -> list[tuple[Tree, int]]:
        """Return searches whose solutions, each taken some number of times, add up to the count."""
        return [(self.tree(cover), 1)]

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        with run.encoding():
            tree = self.tree(without_constraints(cover))
        control = control_for()
        with run.metering("nodes", lambda: int(control[NODES])):
            for solution in tree.solutions(control):
                yield solution[solution < cover.n_options] if cover.constraints else solution

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        with run.encoding():
            trees = self.trees(without_constraints(cover), run)
        return count_trees(trees, run)

    def has_begun(self, instance: Instance, question: Count, run: Run) -> bool:
        """Say whether the run's checkpoint holds some of this solver's work on a count."""

        def trees() -> list[tuple[Tree, int]]:
            return self.trees(without_constraints(cover_for(self.cover(instance), question)), run)

        return are_begun(trees, run)
