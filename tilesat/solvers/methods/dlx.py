"""Knuth's Algorithm X on dancing links, branching on the item with the fewest options."""

from tilesat.algorithms.search.dancing_links import Links
from tilesat.encodings.cover import ExactCover
from tilesat.encodings.strict import strict
from tilesat.solvers.search_solver import SearchSolver


class Dlx(SearchSolver):
    """Good wherever some cell or piece is much more constrained than the others."""

    name = "dlx"
    summary = "Algorithm X on dancing links, compiled; fewest options first"

    def tree(self, cover: ExactCover) -> Links:
        return Links(strict(cover))


SOLVER = Dlx
