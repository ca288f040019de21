"""Plain backtracking, which fills the first free cell in every way, and its state between calls."""

from enum import IntEnum

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.algorithms.subroutines import subroutine
from tilesat.cover.gaps import StrictCover
from tilesat.model.arrays import Array

#: The entries of ``control``. ``OPTION`` is the next to try at ``LEVEL``, or one of these codes.
LEVEL, OPTION, FOUND, NODES, STAMP = range(5)
#: ``ENTER``: the node is new. ``DESCEND``: it is counted, and its options are next. ``LEAVE``: it
#: is finished.
ENTER, DESCEND, LEAVE = -1, -2, -3
#: After this many nodes the kernel returns, so that Python gets a turn, with `Stop.BREATHER`.
_NODES_PER_CALL = 1 << 20


class Stop(IntEnum):
    """Why the kernel returned."""

    BREATHER = 0
    SOLUTION = 1
    HOLES_PASSED = 2
    END = 3


class Search:
    """A search that runs from one `Stop` to the next.

    On each branch it stops when the first free cell reaches or passes the cell ``past_holes``, so
    that the caller may `abandon` that node. With ``pause`` it also stops at each solution.

    ``makeable`` says which areas a region may have; if it is empty, regions are not looked at.
    ``links`` is ``(start, cells)``, where ``cells[start[i]:start[i + 1]]`` are the neighbours of
    cell ``i``.
    """

    def __init__(
        self,
        cover: StrictCover,
        links: tuple[Array, Array],
        makeable: Array,
        past_holes: int,
        *,
        pause: bool,
    ) -> None:
        self.cover = cover
        self.stop = Stop.BREATHER
        n = cover.n_items
        #: A bit for each covered cell, 32 to a word.
        self.taken = np.zeros(n // 32 + 1, np.int64)
        self.path = np.zeros(n + 1, np.int64)
        self.control = np.zeros(5, np.int64)
        self.control[OPTION] = ENTER
        # The options without a multiplicity have the index -1, and so find this endless last stock.
        self._stock = np.append(cover.most, n + 1)
        spare = np.append(cover.most - cover.least, n + 1)
        self._options = cover.first, cover.start, cover.items, cover.multiplicity, spare
        stamps = np.zeros(n, np.int64)
        queue = np.zeros(n, np.int64)
        self._regions = *links, makeable, stamps, queue
        self._past_holes = past_holes
        self._pause = pause

    @property
    def found(self) -> int:
        """The solutions so far."""
        return int(self.control[FOUND])

    @property
    def nodes(self) -> int:
        """The nodes visited so far."""
        return int(self.control[NODES])

    def resume(self) -> None:
        """Run to the next stop."""
        state = self.taken, self._stock, self.path, self.control
        stop = _search(self._options, self._regions, *state, self._past_holes, self._pause)
        self.stop = Stop(stop)

    def abandon(self) -> None:
        """Give up the node at which the search stopped."""
        self.control[OPTION] = LEAVE

    def chosen(self) -> Array:
        """Return the original cover's options that are chosen at the present node."""
        return self.cover.original_options(self.path[: self.control[LEVEL]])

    def free(self) -> Array:
        """Say for each cell whether it is free."""
        cells = np.arange(self.cover.n_items)
        taken = (self.taken[cells >> 5] >> (cells & 31)) & 1
        free: Array = taken == 0
        return free


@subroutine
def _is_free(taken: Array, cell: int) -> bool:
    return bool(taken[cell >> 5] >> (cell & 31) & 1 == 0)


@subroutine
def _flip(taken: Array, cells: Array) -> None:
    for cell in cells:
        taken[cell >> 5] ^= 1 << (cell & 31)


@subroutine
def _cuts_badly(taken: Array, tile: Array, regions: tuple[Array, ...], control: Array) -> bool:
    """Flood the regions beside a new tile, and say whether one has an impossible area.

    A flood that has met all the tile's other free neighbours stops: it is what remains of the
    region that the tile was laid in, and need not be measured.
    """
    start, links, makeable, stamp, queue = regions
    # Two fresh stamps, so that old ones need no clearing: ``waiting`` for a free neighbour of the
    # tile that no flood has met, and ``flooded``. ``unmet`` counts the cells that are waiting.
    control[STAMP] += 2
    waiting, flooded, unmet = control[STAMP] - 1, control[STAMP], 0
    for cell in tile:
        for other in links[start[cell] : start[cell + 1]]:
            if _is_free(taken, other) and stamp[other] != waiting:
                stamp[other], unmet = waiting, unmet + 1
    for cell in tile:
        for seed in links[start[cell] : start[cell + 1]]:
            if stamp[seed] == waiting:
                stamp[seed], queue[0], done, size, unmet = flooded, seed, 0, 1, unmet - 1
                while done < size and unmet:
                    for other in links[start[queue[done]] : start[queue[done] + 1]]:
                        if _is_free(taken, other) and stamp[other] != flooded:
                            unmet -= stamp[other] == waiting
                            stamp[other], queue[size], size = flooded, other, size + 1
                    done += 1
                if unmet and not makeable[size]:
                    return True
    return False


@kernel
def _search(
    cover: tuple[Array, ...],
    regions: tuple[Array, ...],
    taken: Array,
    stock: Array,
    path: Array,
    control: Array,
    past_holes: int,
    pause: bool,
) -> int:
    """Search on from where ``control`` says, and return the value of a `Stop`.

    Invariant: the set bits of ``taken`` are the cells of ``path[:level]``, and ``cell`` is the
    first that is clear; the options of that cell before ``option`` have been tried.
    """
    first, start, items, multiplicity, spare = cover
    cells, level, option, cell = len(first) - 1, control[LEVEL], control[OPTION], 0
    limit, stop = control[NODES] + _NODES_PER_CALL, Stop.BREATHER.value
    while stop == Stop.BREATHER.value and control[NODES] < limit:
        if option < 0:
            # ``option`` is a code. Seek the first free cell, from the parent node's on.
            before = cell = items[start[path[level - 1]]] if level else -1
            cell += 1
            while not _is_free(taken, cell):
                cell += 1
            if option == ENTER:
                control[NODES] += 1
                if cell == cells:
                    option = LEAVE
                    if np.all(stock <= spare):  # Each piece has been used often enough.
                        control[FOUND] += 1
                        stop = Stop.SOLUTION.value if pause else stop
                else:
                    option = DESCEND
                    stop = Stop.HOLES_PASSED.value if before < past_holes <= cell else stop
                continue
            # To leave the node, go past the last of all options.
            option = first[cell] if option == DESCEND else len(multiplicity)
        if option >= first[min(cell + 1, cells)]:  # No option is left here, so backtrack.
            if level == 0:
                return Stop.END.value
            level -= 1
            option = path[level]
            cell = items[start[option]]
            _flip(taken, items[start[option] : start[option + 1]])
            stock[multiplicity[option]] += 1
        else:
            tile, fits = items[start[option] : start[option + 1]], stock[multiplicity[option]] > 0
            for each in tile:
                fits &= _is_free(taken, each)
            if fits:
                _flip(taken, tile)
                if not (len(regions[2]) and _cuts_badly(taken, tile, regions, control)):
                    stock[multiplicity[option]] -= 1
                    path[level], level, option = option, level + 1, ENTER
                    continue
                _flip(taken, tile)
        option += 1
    control[LEVEL], control[OPTION] = level, option
    return stop
