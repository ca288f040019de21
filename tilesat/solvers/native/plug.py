"""Paths and loops through every cell, by plug DP."""

from tilesat.algorithms.frontier.plug.sweep import count_routes, find_route
from tilesat.model import CountRoutes, FindRoute, Instance, Route
from tilesat.solvers import Run, Solver


class Plug(Solver):
    """It looks at the board alone."""

    name = "plug"
    summary = "plug DP: counts and finds paths and loops; exponential in the board's width alone"
    questions = frozenset({"paths", "find_path"})

    def paths(self, instance: Instance, question: CountRoutes, run: Run) -> int:
        """Return the number of routes, or a number that equals it modulo ``question.mod``."""
        return count_routes(instance.board, question.spec, question.mod, run)

    def find_path(self, instance: Instance, question: FindRoute, run: Run) -> Route | None:
        """Return a route, if there is one."""
        return find_route(instance.board, question.spec, run)


SOLVER = Plug
