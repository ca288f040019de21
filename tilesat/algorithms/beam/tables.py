"""What the beam search knows about a board and its options before it starts."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import kernel
from tilesat.cover.exact_cover import Placements
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.errors import Declined
from tilesat.model.arrays import Array, owners

#: The columns of a packing's *account*, to which each option adds a row of its own. They are the
#: free cells; the area of the pieces that must yet be used; the free black cells less the white
#: ones; and the greatest and the mean square imbalance that the remaining pieces can make.
FREE, OWED, IMBALANCE, REACH, SPREAD = range(5)


class Tables(NamedTuple):
    """Cell ``i`` has the options ``first[i]`` to ``first[i + 1]``, and some ``neighbours``."""

    first: Array
    #: By option: the cells that it covers, those that touch it, and those that touch it twice.
    #: Each is a window of words that starts with the word of the option's first cell.
    masks: Array
    #: By option: its multiplicity, which for unlimited pieces is one past the last; a random
    #: number, such that equal sums mean equal packings; and what it adds to the account.
    multiplicity: Array
    keys: Array
    changes: Array
    #: By multiplicity: how many copies there are, and how many of them may stay unused.
    supply: Array
    spare: Array
    neighbours: Array
    #: Whether the pieces can make each area, for the regions that are worth measuring.
    areas: Array
    account: Array


def tables_of(board: Placements, cover: StrictCover, areas: Array, memory: float) -> Tables:
    """Return the tables of a cover whose cells are in the order of the sweep."""
    neighbours, sizes = _neighbours(board), np.diff(cover.start)
    multiplicity = np.where(cover.multiplicity == NONE, len(cover.most), cover.multiplicity)
    keys = np.random.default_rng(0).integers(2**63, size=cover.n_items + len(cover.most) + 1)
    keys[-1] = 0
    own_keys = _sums(cover, keys) + keys[cover.n_items + multiplicity]
    colours = 1 - 2 * (board.cells.sum(axis=1) % 2)
    changes, account = _accounts(cover, multiplicity, sizes, colours)
    return Tables(
        cover.first,
        _masks(cover, neighbours, memory),
        multiplicity,
        own_keys,
        changes,
        np.append(cover.most, cover.n_items + 1).astype(np.int32),
        np.append(cover.most - cover.least, cover.n_items + 1).astype(np.int32),
        neighbours,
        areas,
        account,
    )


def _sums(cover: StrictCover, values: Array) -> Array:
    sums: Array = np.add.reduceat(values[cover.items], cover.start[:-1])
    return sums


def _neighbours(cover: Placements) -> Array:
    """Return the cells next to each cell, and -1 where there is none."""
    board = cover.instance.board
    number = np.full(board.size, -1)
    number[tuple(cover.cells.T)] = np.arange(cover.n_items)
    for axis in range(board.ndim):
        margin = [(each == axis,) * 2 for each in range(board.ndim)]
        wrapped = {"mode": "wrap"} if axis in board.wrap else {"constant_values": -1}
        number = np.pad(number, np.array(margin, int), **wrapped)
    steps = np.concatenate([np.eye(board.ndim, dtype=int), -np.eye(board.ndim, dtype=int)])
    return np.column_stack([number[tuple((cover.cells + 1 + step).T)] for step in steps])


def _masks(cover: StrictCover, neighbours: Array, memory: float) -> Array:
    owner, base = owners(cover.start), cover.items[cover.start[:-1]] // 64 * 64
    furthest = np.maximum(neighbours.max(axis=1), np.arange(cover.n_items))
    span = int((furthest[cover.items] - base[owner]).max()) // 64 + 1
    if 24 * span * len(base) > memory / 2:
        raise Declined(f"its tables for {len(base):,} placements would not fit in memory")
    masks = np.zeros((len(base), 3, span), np.uint64)
    _lay(masks, cover.start, cover.items, neighbours)
    return masks


def _accounts(
    cover: StrictCover, multiplicity: Array, sizes: Array, colours: Array
) -> tuple[Array, Array]:
    """Return each option's change to the account, and the account of the empty packing.

    A limited piece holds a share of the reach and the spread. Unlimited ones are reckoned by the
    free cell, at the greatest rate that any of them has.
    """
    imbalance, kinds = _sums(cover, colours), len(cover.most) + 1
    areas, reach = np.zeros(kinds), np.zeros(kinds)
    areas[multiplicity] = sizes
    np.maximum.at(reach, multiplicity, np.abs(imbalance))
    options = np.bincount(multiplicity, minlength=kinds).clip(1)
    spread = np.bincount(multiplicity, imbalance**2, kinds) / options
    unlimited = multiplicity == kinds - 1
    # In 64ths, so that the sums stay exact.
    rate = np.ceil(64 * (np.abs(imbalance) / sizes)[unlimited].max(initial=0)) / 64
    spread_rate = (imbalance**2 / sizes)[unlimited].max(initial=0)
    reach[-1] = spread[-1] = 0
    changes = np.column_stack(
        [
            sizes,
            sizes,
            imbalance,
            reach[multiplicity] + rate * sizes,
            spread[multiplicity] + spread_rate * sizes,
        ]
    )
    account = [
        cover.n_items,
        areas[:-1] @ cover.least,
        colours.sum(),
        reach[:-1] @ cover.most + rate * cover.n_items,
        spread[:-1] @ cover.most + spread_rate * cover.n_items,
    ]
    return -changes, np.array(account, float)


@kernel
def _lay(masks: Array, start: Array, items: Array, neighbours: Array) -> None:
    for option in range(len(masks)):
        own, base = masks[option], items[start[option]] // 64 * 64
        for cell in items[start[option] : start[option + 1]]:
            own[0, (cell - base) // 64] |= np.uint64(1) << np.uint64(cell % 64)
            for near in neighbours[cell]:
                if near >= base:
                    word, bit = (near - base) // 64, np.uint64(1) << np.uint64(near % 64)
                    own[2, word] |= own[1, word] & bit
                    own[1, word] |= bit
        for word in range(masks.shape[2]):
            own[1, word] &= ~own[0, word]
            own[2, word] &= ~own[0, word]
