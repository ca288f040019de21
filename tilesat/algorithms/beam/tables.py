"""What the beam search knows about a board and its options before it starts."""

import math
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.cover.placements import Placements
from tilesat.errors import Declined
from tilesat.model.arrays import Array, owners

#: The columns of a packing's *account*, a row of totals that each option changes by its own row.
#:
#: - ``FREE``: the free cells.
#: - ``OWED``: the area of the pieces that must yet be used.
#: - ``IMBALANCE``: the free black cells of a chessboard, less the free white cells.
#: - ``REACH``: the greatest imbalance that the remaining pieces can cover.
#: - ``SPREAD``: the mean square of the imbalance that they cover, if laid at random.
FREE, OWED, IMBALANCE, REACH, SPREAD = range(5)


class BeamTables(NamedTuple):
    """The fixed tables. The options ``first[i]`` to ``first[i + 1]`` begin at cell ``i``."""

    first: Array
    #: Of shape (options, 3, words). Bit sets of the cells that an option covers (0), that border it
    #: (1), and that border it on two sides or more (2). Each set is a *window*: some 64-bit words
    #: of the whole board's bit set, from the word with the option's first cell on.
    masks: Array
    #: By option: the number of its multiplicity. Unlimited pieces share one, after all the others.
    multiplicity: Array
    #: By option: a hash. Packings with equal sums of these leave the same cells and pieces.
    keys: Array
    #: By option: what it adds to the account.
    changes: Array
    #: By multiplicity: how many copies there are, and how many of them may stay unused.
    supply: Array
    spare: Array
    #: By cell: the cells next to it, with -1 where there is none.
    neighbours: Array
    #: Whether the pieces can make each area, for the regions that are worth measuring.
    areas: Array
    #: The account of the empty packing.
    account: Array


def tables_of(board: Placements, cover: StrictCover, areas: Array, memory: float) -> BeamTables:
    """Return the tables of a cover whose cells are in the order in which they are filled."""
    neighbours = _neighbours(board)
    multiplicity = np.where(cover.multiplicity == NONE, len(cover.most), cover.multiplicity)
    colours = np.where(board.cells.sum(axis=1) % 2 == 0, 1, -1)
    changes, account = _accounts(cover, multiplicity, colours)
    plenty = cover.n_items + 1
    return BeamTables(
        first=cover.first,
        masks=_masks(cover, neighbours, memory),
        multiplicity=multiplicity,
        keys=_hash_keys(cover, multiplicity),
        changes=changes,
        supply=np.append(cover.most, plenty).astype(np.int32),
        spare=np.append(cover.most - cover.least, plenty).astype(np.int32),
        neighbours=neighbours,
        areas=areas,
        account=account,
    )


def _sums(cover: StrictCover, values: Array) -> Array:
    """Return for each option the sum of the values of its cells."""
    sums: Array = np.add.reduceat(values[cover.items], cover.start[:-1])
    return sums


def _hash_keys(cover: StrictCover, multiplicity: Array) -> Array:
    """Give each cell and each multiplicity a random number, and return each option's total."""
    keys = np.random.default_rng(0).integers(2**63, size=cover.n_items + len(cover.most) + 1)
    keys[-1] = 0  # It does not matter how many unlimited pieces a packing has.
    totals: Array = _sums(cover, keys) + keys[cover.n_items + multiplicity]
    return totals


def _neighbours(cover: Placements) -> Array:
    """Return the cells next to each cell, and -1 where there is none."""
    board = cover.instance.board
    number = np.full(board.size, -1)
    number[tuple(cover.cells.T)] = np.arange(cover.n_items)
    for axis in range(board.ndim):
        margin = np.zeros((board.ndim, 2), int)
        margin[axis] = 1
        if axis in board.wrap:
            number = np.pad(number, margin, mode="wrap")
        else:
            number = np.pad(number, margin, constant_values=-1)
    forwards = np.eye(board.ndim, dtype=int)
    padded_cells = cover.cells + 1
    steps = [*forwards, *-forwards]
    return np.column_stack([number[tuple((padded_cells + step).T)] for step in steps])


def _masks(cover: StrictCover, neighbours: Array, memory: float) -> Array:
    """Return `BeamTables.masks`, in windows just wide enough for any option and its neighbours."""
    first_cells = cover.items[cover.start[:-1]]
    n_options = len(first_cells)
    window_starts = first_cells // 64 * 64
    furthest = np.maximum(neighbours.max(axis=1), np.arange(cover.n_items))
    reach = furthest[cover.items] - window_starts[owners(cover.start)]
    shape = n_options, 3, int(reach.max()) // 64 + 1
    if 8 * math.prod(shape) > memory / 2:
        raise Declined(f"its tables for {n_options:,} placements would not fit in memory")
    masks = np.zeros(shape, np.uint64)
    _lay(masks, cover.start, cover.items, neighbours)
    return masks


def _accounts(cover: StrictCover, multiplicity: Array, colours: Array) -> tuple[Array, Array]:
    """Return each option's change to the account, and the account of the empty packing.

    A limited piece holds a share of the reach and the spread. Unlimited ones are reckoned by the
    free cell, at the greatest rate that any of them has.
    """
    sizes = np.diff(cover.start)
    imbalance = _sums(cover, colours)

    # By multiplicity, of which the last stands for the unlimited pieces.
    n = len(cover.most) + 1
    areas = np.zeros(n)
    areas[multiplicity] = sizes
    reach = np.zeros(n)
    np.maximum.at(reach, multiplicity, np.abs(imbalance))
    n_options = np.bincount(multiplicity, minlength=n).clip(1)
    spread = np.bincount(multiplicity, weights=imbalance**2, minlength=n) / n_options
    reach[-1] = spread[-1] = 0

    unlimited = multiplicity == n - 1
    exact_reach_rate = (np.abs(imbalance) / sizes)[unlimited].max(initial=0)
    reach_rate = np.ceil(64 * exact_reach_rate) / 64  # In 64ths, so that the sums stay exact.
    spread_rate = (imbalance**2 / sizes)[unlimited].max(initial=0)

    account = np.empty(5)
    account[FREE] = cover.n_items
    account[OWED] = areas[:-1] @ cover.least
    account[IMBALANCE] = colours.sum()
    account[REACH] = reach[:-1] @ cover.most + reach_rate * cover.n_items
    account[SPREAD] = spread[:-1] @ cover.most + spread_rate * cover.n_items

    used = np.empty((len(sizes), 5))
    used[:, FREE] = used[:, OWED] = sizes
    used[:, IMBALANCE] = imbalance
    used[:, REACH] = reach[multiplicity] + reach_rate * sizes
    used[:, SPREAD] = spread[multiplicity] + spread_rate * sizes
    return -used, account


@kernel
def _lay(masks: Array, start: Array, items: Array, neighbours: Array) -> None:
    """Fill in `BeamTables.masks`."""
    for option in range(len(masks)):
        own, base = masks[option], items[start[option]] // 64 * 64
        for cell in items[start[option] : start[option + 1]]:
            own[0, (cell - base) // 64] |= np.uint64(1) << np.uint64(cell % 64)
            for near in neighbours[cell]:
                if near >= base:
                    word, bit = (near - base) // 64, np.uint64(1) << np.uint64(near % 64)
                    own[2, word] |= own[1, word] & bit  # The neighbour was met before.
                    own[1, word] |= bit
        for word in range(masks.shape[2]):
            own[1, word] &= ~own[0, word]
            own[2, word] &= ~own[0, word]
