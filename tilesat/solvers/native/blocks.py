"""Tile a box by repeating the tiling of a smaller box, whose sides divide its own.

Awkward pieces tile few rectangles, and a search of a large one gets lost long before it meets the
far edge. The profile DP settles a small rectangle, a *block*, at once.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from tilesat.errors import Declined
from tilesat.model import Board, Instance, Question, Solve, Tiling
from tilesat.model.arrays import starts_of
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver
from tilesat.solvers.native.profile import Profile


class Blocks(Solver):
    """Tiles a large box with copies of a small tiled one, or declines. It never refutes."""

    name = "blocks"
    summary = "repeats the tiling of a smaller box, for unlimited pieces; it may give up"
    questions = frozenset({"solve"})
    defaults: ClassVar = {
        "max_area": Setting(400, "the cells of the largest block", least=1),
        "max_states": Setting(500_000, "what the profile DP may spend on each block", least=1),
    }

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if not all(piece.unlimited for piece in instance.pieces):
            return "it does not take piece counts"
        board = instance.board
        is_full_box = board.required_area == math.prod(board.size)
        if not is_full_box or board.required_area == 0:
            return "it needs a box without holes or optional cells"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling:
        profile = Profile(max_states=self.settings["max_states"])
        for block in _blocks(instance, self.settings["max_area"]):
            try:
                found = profile.solve(Instance(Board(block), instance.pieces), Solve(), run)
            except Declined:
                continue
            if isinstance(found, Tiling):
                return _repeated(found, block, instance.board.size)
        raise Declined("it has tiled no smaller box whose sides divide those of the board")


def _blocks(instance: Instance, max_area: int) -> Iterator[tuple[int, ...]]:
    """Yield the sizes of the smaller boxes that are worth a try, from the least area up."""
    size = instance.board.size
    area_unit = math.gcd(*(piece.area for piece in instance.pieces)) or 1
    sides = [_divisors(side, max_area) for side in size]
    for block in sorted(itertools.product(*sides), key=math.prod):
        area = math.prod(block)
        if block != size and area <= max_area and area % area_unit == 0:
            yield block


def _divisors(number: int, largest: int) -> list[int]:
    return [divisor for divisor in range(1, min(number, largest) + 1) if number % divisor == 0]


def _repeated(tiling: Tiling, block: tuple[int, ...], size: tuple[int, ...]) -> Tiling:
    """Return the tiling of a box of some ``size`` by copies of the tiling of a ``block``."""
    copies_by_axis = np.array(size) // block
    corners = np.argwhere(np.ones(copies_by_axis)) * block
    # The sum has the shape (copies of the block, cells of the block, ndim).
    cells = (corners[:, None] + tiling.cells).reshape(-1, len(size))
    start = starts_of(np.tile(np.diff(tiling.start), len(corners)))
    return Tiling.from_arrays(tiling.names, np.tile(tiling.piece, len(corners)), start, cells)


SOLVER = Blocks
