"""A packing that is made greedily, and in which any set of cells can be packed anew.

Costs are restated as *waste*: what a placement or a gap costs beyond the best rate per cell. Waste
is never negative, so a search can stop as soon as it has too much. A required cell that is empty,
and a copy of a piece that is still owed, each cost a *fine* that outweighs any placement.
"""

import numpy as np

from tilesat.algorithms.packing.bounds import Bounds
from tilesat.algorithms.packing.kernel import GAP, Holes, Moves, Stock, best_moves
from tilesat.cover.exact_cover import ExactCover
from tilesat.model.arrays import Array, as_lists, starts_of, take_rows

u64 = np.uint64
#: The owner of an empty cell.
EMPTY = -1
#: The position of a cell that is not in the window.
_OUTSIDE = -1
#: A mask reaches at most so many cells beyond its first.
_REACH = 62
#: The fine is so many times the greatest waste.
_FINE = 20


class Packing:
    """Some options of a cover that has ``costs``. They never overlap."""

    def __init__(self, cover: ExactCover, random: np.random.Generator) -> None:
        self.cover = cover
        self.random = random
        #: The option on each cell.
        self.owner = np.full(cover.n_items, EMPTY)
        #: The copies in use of each kind.
        self.used = np.zeros(len(cover.supplies), np.int64)
        self.bounds = Bounds(cover)
        room = cover.n_items + 1
        self.least = np.array([min(supply.least, room) for supply in cover.supplies], np.int64)
        limits = [room if supply.most is None else supply.most for supply in cover.supplies]
        self.most = np.array([min(limit, room) for limit in limits], np.int64)

        lengths = np.diff(cover.start)
        #: The cells of each option, with the last repeated so that the rows are equally long.
        columns = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        self.cells_of = cover.items[cover.start[:-1, None] + columns]
        dearest = max(1, *map(abs, cover.costs))
        costs = np.array([cost / dearest for cost in cover.costs])
        best_rate = (costs / lengths).min()
        if not cover.required.all():
            best_rate = min(best_rate, 0)  # A gap costs nothing.
        self.waste = np.maximum(0, costs - best_rate * lengths)
        self.fine = _FINE * max(1, self.waste.max())
        self.waste_of_gap = np.where(cover.required, self.fine, -best_rate)
        self._position = np.full(cover.n_items, _OUTSIDE)

    @property
    def options(self) -> Array:
        """The options that are laid."""
        return np.unique(self.owner[self.owner != EMPTY])

    @property
    def is_solution(self) -> bool:
        """Whether every required cell is covered, no piece is owed, and the constraints hold."""
        if self.bounds.breaches or (self.cover.spares and self._has_room()):
            return False
        has_gap = (self.cover.required & (self.owner == EMPTY)).any()
        return not has_gap and bool((self.used >= self.least).all())

    def fill_greedily(self) -> None:
        """Lay the pieces that are owed, and then all that fit and are worth more than gaps."""
        cover = self.cover
        lengths = np.diff(cover.start)
        first_cell = self.cells_of[:, 0]
        if cover.spares:
            is_worth_laying = np.ones(cover.n_options, bool)
        else:
            waste_if_empty = np.add.reduceat(self.waste_of_gap[cover.items], cover.start[:-1])
            is_worth_laying = self.waste < waste_if_empty
        largest_first = np.lexsort((first_cell, -lengths))
        self._lay_what_fits(largest_first[self.least[cover.kind[largest_first]] > 0], self.least)
        by_cell = np.lexsort((-lengths, self.waste / lengths, first_cell))
        self._lay_what_fits(by_cell[is_worth_laying[by_cell]], self.most)

    def _lay_what_fits(self, options: Array, limit: Array) -> None:
        taken = set(np.flatnonzero(self.owner != EMPTY).tolist())
        left = (limit - self.used).tolist()
        cells = as_lists(*take_rows(self.cover.start, self.cover.items, options))
        kinds = self.cover.kind[options].tolist()
        laid = []
        for option, own, kind in zip(options.tolist(), cells, kinds, strict=True):
            if left[kind] > 0 and taken.isdisjoint(own) and self._claim_bounds(option):
                taken.update(own)
                left[kind] -= 1
                laid.append(option)
        self._put(np.array(laid, np.int64))

    def _claim_bounds(self, option: int) -> bool:
        """Count an option towards its constraints if they allow it, and say whether they do."""
        if not self.cover.constraints:
            return True
        just_this = np.array([option])
        [is_allowed] = self.bounds.allow(just_this)
        if is_allowed:
            self.bounds.count(just_this, 1)
        return bool(is_allowed)

    def _lay(self, options: Array) -> None:
        self.bounds.count(options, 1)
        self._put(options)

    def _put(self, options: Array) -> None:
        self.owner[self.cells_of[options]] = options[:, None]
        np.add.at(self.used, self.cover.kind[options], 1)

    def _lift(self, options: Array) -> None:
        self.bounds.count(options, -1)
        self.owner[self.cells_of[options]] = EMPTY
        np.subtract.at(self.used, self.cover.kind[options], 1)

    def with_tiles_on(self, cells: Array) -> Array:
        """Return some cells together with the rest of each tile that lies on one of them."""
        tiles = self.owner[cells]
        return np.union1d(cells, self.cells_of[tiles[tiles != EMPTY]])

    def repack(self, window: Array, budget: int) -> bool:
        """Pack a window anew, and no worse. Return whether it has become better.

        The window's cells cut no tile, and are filled in the order in which they are given.
        """
        before = np.setdiff1d(self.owner[window], [EMPTY])
        waste_before = self._waste_in(window, before)
        breaches_before = self.bounds.breaches
        is_used_up = self.used == self.most
        self._lift(before)
        self._position[window] = np.arange(len(window))
        _, touching = take_rows(*self.cover.by_item, window)
        touching = np.unique(touching)
        touching = touching[self.bounds.allow(touching)]
        options, moves = self._moves(window, touching)
        holes = self._holes(len(window), touching[~is_used_up[self.cover.kind[touching]]])
        self._position[window] = _OUTSIDE

        chosen = best_moves(moves, self._stock(), holes, waste_before, budget)
        after = options[chosen][moves.kind[chosen] != GAP] if len(chosen) else before
        self._lay(after)
        breaches = self.bounds.breaches
        if breaches > breaches_before or (self.cover.spares and self._has_room()):
            self._lift(after)
            self._lay(before)
            return False
        wastes_less = self._waste_in(window, after) < waste_before * (1 - 1e-9)
        return wastes_less or breaches < breaches_before

    def _waste_in(self, window: Array, tiles: Array) -> float:
        gaps = window[self.owner[window] == EMPTY]
        owed = np.maximum(0, self.least - self.used).sum()
        return float(self.waste[tiles].sum() + self.waste_of_gap[gaps].sum() + self.fine * owed)

    def _has_room(self) -> bool:
        """Say whether one more piece could be laid."""
        fits = (self.owner[self.cells_of] == EMPTY).all(axis=1)
        is_in_stock = (self.used < self.most)[self.cover.kind]
        return bool(self.bounds.allow(np.flatnonzero(fits & is_in_stock)).any())

    def _moves(self, window: Array, touching: Array) -> tuple[Array, Moves]:
        """Return the options and the moves within a window. Equal wastes are in random order."""
        positions = self._position[self.cells_of[touching]]
        first = positions.min(axis=1)
        is_move = (first != _OUTSIDE) & (positions.max(axis=1) - first <= _REACH)
        placements = touching[is_move]
        masks = _masks(positions[is_move] - first[is_move, None])

        n_cells = len(window)
        options = np.append(placements, np.full(n_cells, EMPTY))
        cell = np.append(first[is_move], np.arange(n_cells))
        mask = np.append(masks, np.ones(n_cells, u64))
        waste = np.append(self.waste[placements], self.waste_of_gap[window])
        kind = np.append(self.cover.kind[placements], np.full(n_cells, GAP))
        order = np.lexsort((self.random.random(len(cell)), waste, cell))
        starts = starts_of(np.bincount(cell))
        return options[order], Moves(starts, mask[order], waste[order], kind[order])

    def _holes(self, n_cells: int, touching: Array) -> Holes:
        """Return the parts within the window of the options that have room outside it."""
        spares = touching if self.cover.spares else touching[:0]
        spares = spares[(self.owner[self.cells_of[spares]] == EMPTY).all(axis=1)]
        positions = self._position[self.cells_of[spares]]
        last = positions.max(axis=1)
        behind = np.where(positions == _OUTSIDE, 0, last[:, None] - positions)
        is_in_reach = behind.max(axis=1) <= _REACH
        last, behind = last[is_in_reach], behind[is_in_reach]
        reach = u64(2 ** (int(behind.max(initial=0)) + 1) - 1)
        starts = starts_of(np.bincount(last, minlength=n_cells))
        return Holes(starts, _masks(behind)[np.argsort(last)], reach)

    def _stock(self) -> Stock:
        is_limited = np.array([not supply.unlimited for supply in self.cover.supplies])
        codes = self.random.integers(2**64, size=len(is_limited), dtype=u64) * is_limited
        return Stock(
            left=np.append(self.most - self.used, self.cover.n_items + 1),
            owed=np.append(self.least - self.used, 0),
            code=np.append(codes, u64(0)),
            fine=float(self.fine),
        )


def _masks(bits: Array) -> Array:
    """Return for each row the word in which its bits are set."""
    masks: Array = np.bitwise_or.reduce(u64(1) << bits.astype(u64), axis=1)
    return masks
