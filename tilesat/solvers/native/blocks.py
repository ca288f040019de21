"""Tile a box by repeating the tiling of a smaller box, whose sides divide its own.

Awkward pieces tile few rectangles, and a search of a large one gets lost long before it meets the
far edge. A small one is swept at once.
"""

import itertools
import math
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
    """It finds a tiling, or declines."""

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
        if not 0 < instance.board.required_area == math.prod(instance.board.size):
            return "it needs a box without holes or optional cells"
        return None

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling:
        size, most = instance.board.size, self.settings["max_area"]
        divisors = ([d for d in range(1, min(side, most) + 1) if side % d == 0] for side in size)
        unit = math.gcd(*(piece.area for piece in instance.pieces)) or 1
        profile = Profile(max_states=self.settings["max_states"])
        for block in sorted(itertools.product(*divisors), key=math.prod):
            if block == size or math.prod(block) % unit or math.prod(block) > most:
                continue
            try:
                found = profile.solve(Instance(Board(block), instance.pieces), Solve(), run)
            except Declined:
                continue
            if isinstance(found, Tiling):
                return _repeated(found, block, size)
        raise Declined("it has tiled no smaller box whose sides divide those of the board")


def _repeated(tiling: Tiling, block: tuple[int, ...], size: tuple[int, ...]) -> Tiling:
    corners = np.argwhere(np.ones(np.array(size) // block)) * block
    cells = (corners[:, None] + tiling.cells).reshape(-1, len(size))
    start = starts_of(np.tile(np.diff(tiling.start), len(corners)))
    return Tiling.from_arrays(tiling.names, np.tile(tiling.piece, len(corners)), start, cells)


SOLVER = Blocks
