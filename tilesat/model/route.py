"""Routes: paths and loops that step from cell to neighbouring cell. What is asked, and answers."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from tilesat.arguments import listed, of_type, settle, switch, wholes
from tilesat.errors import InputError
from tilesat.model.board import Board, Cell
from tilesat.model.results import Result
from tilesat.notebook import Drawable

Kind = Literal["cycle", "path", "loops"]
Edge = tuple[Cell, Cell]


@dataclass(frozen=True)
class Route(Drawable):
    """Undirected steps between neighbouring cells. On a cylinder, one may cross the seam."""

    board: Board
    edges: tuple[Edge, ...]

    def __post_init__(self) -> None:
        of_type(self.board, Board, "a route's board", "a Board")
        edges = [listed(edge, "an edge") for edge in listed(self.edges, "a route's edges")]
        if any(len(edge) != 2 for edge in edges):
            raise InputError("each edge of a route is a pair of cells")
        settle(self, edges=tuple((wholes(a, "a cell"), wholes(b, "a cell")) for a, b in edges))


@dataclass(frozen=True)
class Routed(Result):
    """A route, which has passed the checker."""

    status = "routed"
    route: Route

    def _answer(self) -> dict[str, Any]:
        return {"edges": [[list(a), list(b)] for a, b in self.route.edges]}


@dataclass(frozen=True)
class Unroutable(Result):
    """There is no route."""

    status = "unroutable"
    reason: str

    def _answer(self) -> dict[str, Any]:
        return {"reason": self.reason}


@dataclass(frozen=True)
class RouteSpec:
    """Which routes are wanted: their kind, a path's given ``ends``, and the number of ``loops``."""

    kind: Kind
    ends: tuple[Sequence[int], ...] = ()
    loops: int | None = None
    nesting: bool = True

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"kind is one of cycle, path, loops, not {self.kind!r}")
        try:
            ends = tuple(tuple(map(operator.index, end)) for end in self.ends)
        except TypeError:
            raise InputError("an end of a path is a cell: a row and a column") from None
        settle(self, ends=ends, nesting=switch(self.nesting, "nesting"))
        if ends and self.kind != "path":
            raise InputError(f"only a path has ends, but the kind is {self.kind}")
        if self.kind != "loops" and (self.loops is not None or not self.nesting):
            raise InputError(f"a number of loops, or no nesting, needs kind loops, not {self.kind}")
        if self.loops is not None and not (isinstance(self.loops, int) and self.loops >= 0):
            raise InputError(f"the number of loops is a whole number from 0, not {self.loops!r}")

    @property
    def parts(self) -> int | None:
        """The number of connected parts of a route, if it is prescribed."""
        return self.loops if self.kind == "loops" else 1

    def check(self, board: Board) -> None:
        """Raise `InputError` if such routes make no sense on a board."""
        for end in self.ends:
            if end not in board:
                raise InputError(f"the end {list(end)} is not a cell of the {board.label} board")
        if len(set(self.ends)) < len(self.ends) and board.area > 1:
            raise InputError("the two ends are the same cell; a closed tour is of kind cycle")
        if board.wrap and not self.nesting:
            raise InputError("nesting has no meaning on a wrapped board")


def route_fault(route: Route, spec: RouteSpec) -> str | None:
    """Return what is wrong with a route, or ``None``. This shares no code with the solver."""
    board = route.board
    links: dict[Cell, set[Cell]] = defaultdict(set)
    for a, b in route.edges:
        is_step = a in board and b in board and _adjacent(board, a, b)
        if not is_step or b in links[a]:
            return f"{list(a)} to {list(b)} is not a new step between neighbouring cells"
        links[a].add(b)
        links[b].add(a)
    given_ends = set(map(tuple, spec.ends))
    to_visit = (set(board.cells) - board.optional) | given_ends
    # A path without steps stands for a single cell.
    if spec.kind == "path" and not links:
        one_cell_will_do = board.area >= 1 and len(to_visit) <= 1
        return None if one_cell_will_do else "one cell is not a path through all"
    if missed := to_visit - links.keys():
        return f"cell {list(min(missed))} is not visited"
    if any(len(others) > 2 for others in links.values()):
        return "the route branches"
    ends = {cell for cell, others in links.items() if len(others) == 1}
    n_ends = 2 if spec.kind == "path" else 0
    if len(ends) != n_ends or not given_ends <= ends:
        return f"the route ends at {sorted(map(list, ends))}"
    return _fault_of_parts(route, spec, links)


def _fault_of_parts(route: Route, spec: RouteSpec, links: dict[Cell, set[Cell]]) -> str | None:
    """Return what is wrong with the number of a route's connected parts, or with their nesting."""
    import networkx as nx

    parts = [list(part) for part in nx.connected_components(nx.Graph(route.edges))]
    if spec.parts is not None and len(parts) != spec.parts:
        return f"the route has {len(parts)} parts, not {spec.parts}"
    if not spec.nesting:
        for outer, inner in itertools.permutations(parts, 2):
            if _encloses(outer, links, inner[0]):
                return "one loop lies inside another"
    return None


def _adjacent(board: Board, a: Cell, b: Cell) -> bool:
    gaps = [abs(x - y) for x, y in zip(a, b, strict=True)]
    for axis in board.wrap:
        gaps[axis] = min(gaps[axis], board.size[axis] - gaps[axis])
    return sum(gaps) == 1


def _encloses(loop: list[Cell], links: dict[Cell, set[Cell]], cell: Cell) -> bool:
    """Say whether a loop encloses a cell that is not on it, by the even-odd rule.

    A ray runs to the left from just below ``cell``, and so crosses only the steps from that row
    down to the next. The cell is inside if the ray crosses an odd number of them.
    """
    row, column = cell
    to_the_left = [c for r, c in loop if r == row and c < column]
    crossings = sum((row + 1, c) in links[row, c] for c in to_the_left)
    return crossings % 2 == 1
