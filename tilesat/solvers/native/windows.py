"""Large neighbourhood search: begin greedily, and pack one window after another exactly."""

import itertools
from collections.abc import Iterator
from typing import ClassVar, cast

import numpy as np

from tilesat.algorithms.packing.packing import Packing
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.placements import Placements
from tilesat.errors import Declined
from tilesat.model import Array, Untileable
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver

#: A window is a box with sides in this range. Along the axis that is filled last, it is longer.
_SIDES = {2: (3, 9), 3: (2, 4)}
_LENGTHENING = 2
#: The search of one window ends after so many nodes.
_NODES = 100_000
#: So many windows in a row, for each cell of the board, are filled in the same direction. A search
#: puts its gaps off for as long as it can, so they drift together, until a piece fits into them.
_WINDOWS_A_DIRECTION = 0.3


class Windows(CoverSolver):
    """Finds good packings early. It answers only with one that wastes nothing."""

    name = "windows"
    summary = "a greedy packing, improved by solving windows of it exactly; proves no bound"
    questions = frozenset({"optimize"})
    features = frozenset({"maximal"})
    needs_board = True
    defaults: ClassVar = {
        "patience": Setting(20, "give up after so many windows a cell without a gain", least=1)
    }

    def solution(self, cover: ExactCover, run: Run) -> Array | Untileable:
        if not cover.n_options:
            raise Declined("no piece fits on the board")
        random = np.random.default_rng(run.seed)
        packing = Packing(cover, random)
        packing.fill_greedily()
        record = _Record(packing, run)
        patience = self.settings["patience"] * cover.n_items
        windows = _windows(packing, cast(Placements, cover).cells, random)
        has_gained = True
        while has_gained:
            record.update()
            if record.is_unbeatable:
                return packing.options
            tries = (packing.repack(window, _NODES) for window in windows)
            has_gained = any(itertools.islice(tries, patience))
        raise Declined(f"{patience:,} windows in a row gave no better packing")


class _Record:
    """The least cost so far, in exact arithmetic. Each new one is reported."""

    def __init__(self, packing: Packing, run: Run) -> None:
        self.packing = packing
        self.run = run
        self.cost: int | None = None
        cover = packing.cover
        #: No packing costs less than all cells do at the best rate, and a gap's rate is 0.
        rates = set(zip(cover.costs, np.diff(cover.start).tolist(), strict=True))
        if not cover.required.all():
            rates.add((0, 1))
        self.bound = min(-(-cost * cover.n_items // cells) for cost, cells in rates)

    @property
    def is_unbeatable(self) -> bool:
        return self.cost is not None and self.cost <= self.bound

    def update(self) -> None:
        if not self.packing.is_solution:
            return
        options = self.packing.options
        cost = sum(self.packing.cover.costs[option] for option in options.tolist())
        if self.cost is None or cost < self.cost:
            self.cost = cost
            self.run.improved(options)


def _windows(packing: Packing, cells: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield random windows for ever, each with its cells in the order in which to fill them."""
    n_cells, ndim = cells.shape
    item_at = np.full(cells.max(axis=0) + 1, -1)
    item_at[tuple(cells.T)] = np.arange(n_cells)
    shortest, longest = _SIDES[ndim]
    while True:
        axes = random.permutation(ndim)
        signs = random.choice([-1, 1], ndim)
        rank = np.argsort(np.lexsort((cells * signs)[:, axes].T))
        for _ in range(int(_WINDOWS_A_DIRECTION * n_cells) + 1):
            sides = np.array([random.integers(shortest, longest + 1) for _ in axes])
            sides[axes[-1]] *= _LENGTHENING
            corner = cells[random.integers(n_cells)] - random.integers(sides)
            box = item_at[tuple(map(slice, np.maximum(corner, 0), corner + sides))]
            window = packing.with_tiles_on(box[box >= 0])
            yield window[np.argsort(rank[window])]


SOLVER = Windows
