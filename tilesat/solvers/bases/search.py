"""The base of the solvers that walk a `Tree`."""

from collections.abc import Callable, Iterator

from tilesat.algorithms.search.shards import WeightedTree, fixed_shards, shards_for
from tilesat.algorithms.search.tree import NODES, Tree, control_for
from tilesat.cover.asking import cover_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.cover.proxies import without_constraints
from tilesat.model import Array, Count
from tilesat.runtime.executor import Executor
from tilesat.runtime.run import Run
from tilesat.runtime.tallying import count_in_parts
from tilesat.solvers.bases.cover import CoverSolver


class SearchSolver(CoverSolver):
    """A `CoverSolver` that writes only `tree`. Its counts use threads, checkpoints and Dask."""

    questions = CoverSolver.questions | {"marginals", "backbone"}
    splits = frozenset({"count"})

    def tree(self, cover: ExactCover) -> Tree:
        """Return the search of a cover, which has no constraints."""
        raise NotImplementedError

    def trees(self, cover: ExactCover, executor: Executor) -> list[WeightedTree]:
        """Return searches whose solutions, each taken some number of times, add up to the count."""
        return [WeightedTree(self.tree(cover), 1)]

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        with run.encoding():
            tree = self.tree(without_constraints(cover))
        control = control_for()
        with run.metering("nodes", lambda: int(control[NODES])):
            for options in tree.solutions(control):
                if cover.constraints:
                    options = options[options < cover.n_options]  # The others are proxies.
                yield options

    def count_solutions(self, cover: ExactCover, run: Run) -> int:
        with run.encoding():
            trees = self.trees(without_constraints(cover), run.executor)
        shards = fixed_shards(trees) if run.executor.parts_travel else shards_for(run.jobs, trees)
        return count_in_parts(shards, run)

    def has_begun(self, problem: Problem, question: Count, run: Run) -> bool:
        """Say whether some of this solver's work on a count is finished already."""

        def trees() -> list[WeightedTree]:
            cover = cover_for(self.cover_of(problem, run), question)
            return self.trees(without_constraints(cover), run.executor)

        return are_begun(trees, run.executor)


def are_begun(trees: Callable[[], list[WeightedTree]], executor: Executor) -> bool:
    """Say whether any shard, or part, of the search of some trees is finished already.

    Building the trees is costly, so ``trees`` is called only if some shard might be theirs.
    """
    # A checkpoint also stores the total of a sweep as shard 0, so that shard shows no search.
    begun = {part.search for part in executor.finished_parts() if part.shard > 0}
    return bool(begun) and any(shard.name.search in begun for shard in fixed_shards(trees()))
