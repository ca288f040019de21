"""Knuth's Algorithms X and C on dancing links, branching on the item with the fewest options."""

from tilesat.algorithms.search.dancing_links import Links
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import strict
from tilesat.solvers.bases.search import SearchSolver


class Dlx(SearchSolver):
    """Searches an exact cover. Good where some cell or piece is much the most constrained."""

    name = "dlx"
    summary = "Algorithm X on dancing links, compiled; fewest options first"
    takes_colours = True

    def tree(self, cover: ExactCover) -> Links:
        return Links(strict(cover))


SOLVER = Dlx
