"""Knuth's Algorithm C on bit sets of options, branching on the item with the fewest."""

from tilesat.algorithms.search.masks import Masks
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import strict
from tilesat.solvers.bases.search import SearchSolver


class MaskSearch(SearchSolver):
    """Searches the tree of `dlx` several times as fast, unless the items are very many."""

    name = "masks"
    summary = "Algorithm C on bit sets, compiled; fewest options first; for exact covers"
    takes_colours = True

    def tree(self, cover: ExactCover) -> Masks:
        return Masks(strict(cover))


SOLVER = MaskSearch
