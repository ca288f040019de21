"""Tables that spot a free cell which nothing can cover any more.

A cell's *partners* are a few other cells, such that each option on the cell also holds a partner:
for polyominoes, its neighbours. A free cell without a free partner is *isolated*, and ends the
branch.

The *window* is that of `bitboards`: a bit for each cell from the first free cell on, set if the
cell is covered. For each first free cell, and each byte of the window, a table maps the byte's
value to the cells of the window that have a free partner in that byte.
"""

import numpy as np

from tilesat.algorithms.jit import kernel, trailing_zeros
from tilesat.cover.gaps import StrictCover
from tilesat.model.arrays import Array, transpose

u64 = np.uint64
#: A cell that needs more partners than this is not judged.
_MOST_PARTNERS = 8
#: In a list of partners: a place that is not needed.
_UNUSED = -1
#: A partner beyond every window, so that its cell always passes.
_EXEMPT = 2**40


def support_tables(cover: StrictCover, window_bytes: int) -> Array:
    """Return the tables for the window's first bytes. Cells that they cannot judge always pass.

    They are a flattened array of shape (cells, ``window_bytes``, 256).
    """
    by_item = transpose(cover.start, cover.items, cover.n_items)
    return _tabulate(_partners(cover.start, cover.items, *by_item), window_bytes)


@kernel
def _partners(start: Array, items: Array, first: Array, options: Array) -> Array:
    """Return a row of partners for each cell. The cell's options are listed by ``first``.

    They are chosen greedily. ``left[:size]`` are the options that hold no partner yet, and the next
    partner is the cell that is in most of those.
    """
    cells = len(first) - 1
    partners, votes = np.full((cells, _MOST_PARTNERS), _UNUSED), np.zeros(cells, np.int64)
    for cell in range(cells):
        left, size = options[first[cell] : first[cell + 1]].copy(), first[cell + 1] - first[cell]
        for at in range(_MOST_PARTNERS):
            best = cell
            for option in left[:size]:
                for other in items[start[option] : start[option + 1]]:
                    votes[other] += other != cell
                    best = other if votes[other] > votes[best] else best
            if best == cell:
                break
            partners[cell, at], before, size = best, size, 0
            for option in left[:before]:
                hit = False
                for other in items[start[option] : start[option + 1]]:
                    votes[other], hit = 0, hit or other == best
                left[size], size = option, size + (not hit)
        if size:  # Some option holds no partner, so the cell cannot be judged.
            partners[cell, 0] = _EXEMPT
    return partners


@kernel
def _tabulate(partners: Array, window_bytes: int) -> Array:
    cells = len(partners)
    tables = np.empty((cells, window_bytes, 256), u64)
    for origin in range(cells):
        # ``supported[p]`` is the cells that have bit p of the window as a partner. ``exempt`` is
        # those that always pass: they are off the board, or have a partner beyond the window.
        supported, exempt = np.zeros(8 * window_bytes, u64), ~u64(0)
        for at in range(min(8 * window_bytes, cells - origin)):
            if max(partners[origin + at]) < origin + 8 * window_bytes:
                exempt ^= u64(1) << u64(at)
                for partner in partners[origin + at]:
                    if partner >= origin:
                        supported[partner - origin] |= u64(1) << u64(at)
        for byte in range(window_bytes):
            row = tables[origin, byte]
            # The index is the byte's covered bits, so 255 less its free bits. Each entry is that
            # for the same free bits but the lowest, and what the lowest supports.
            row[255] = exempt
            for free in range(1, 256):
                row[255 - free] = (
                    row[255 - (free & free - 1)] | supported[8 * byte + trailing_zeros(free)]
                )
    return tables.ravel()
