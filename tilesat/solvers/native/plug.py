"""Paths and loops through every cell, by plug DP."""

from tilesat.algorithms.frontier.plug.sweep import count_routes, find_route
from tilesat.model import CountRoutes, FindRoute, Instance, Route
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver


class Plug(Solver):
    """Counts and finds routes. Pieces play no part.

    ``paths`` and ``find_path`` are kinds of question: `CountRoutes` and `FindRoute`. Each is
    answered by the method of that name, for loops as well as paths.
    """

    name = "plug"
    summary = "plug DP: counts and finds paths and loops; exponential in the board's width alone"
    questions = frozenset({"paths", "find_path"})

    def paths(self, instance: Instance, question: CountRoutes, run: Run) -> int:
        return count_routes(instance.board, question.spec, question.mod, run)

    def find_path(self, instance: Instance, question: FindRoute, run: Run) -> Route | None:
        return find_route(instance.board, question.spec, run)


SOLVER = Plug
