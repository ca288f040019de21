"""The bitboard search, and the tables that tell it without a test which placements fit.

A node is a window of 128 bits that starts at the first free cell, so the board may have any size,
and a word ``spent`` with a small counter for each multiplicity. The options that begin at a cell
come in blocks of 64. For each block, and each byte of the node, a table gives the set of options
that agree with that byte's value. The AND of six to twenty-four such sets is exactly the options
that fit.
"""

import numpy as np

from tilesat.algorithms.jit import bare_kernel, inline, kernel, rows, trailing_zeros
from tilesat.algorithms.search.isolation import support_tables
from tilesat.algorithms.search.tree import (
    DEPTH,
    FOUND,
    LEVEL,
    NODES,
    PAUSE,
    SEEN,
    SHARD,
    SHARDS,
    Tree,
)
from tilesat.encodings.strict import NONE, StrictCover
from tilesat.errors import Declined
from tilesat.model.arrays import Array, owners, starts_of

u64 = np.uint64

#: The words of a node, and of an option: the window's two halves, and the counters.
LOW, HIGH, SPENT = range(3)
#: What else the stack keeps of a node.
CELL, BLOCK, UNTRIED, OPTION = range(3, 7)
#: The (word, byte) behind each table. Most puzzles need the first 6 only, or the first 10.
_BYTES = np.array(
    [(LOW, 0), (LOW, 1), (LOW, 2), (LOW, 3), (SPENT, 0), (SPENT, 1)]
    + [(LOW, byte) for byte in range(4, 8)]
    + [(HIGH, byte) for byte in range(8)]
    + [(SPENT, byte) for byte in range(2, 8)]
)
_MOST_TABLE_BYTES = 1 << 30


class Tables(Tree):
    """The kernel's option ``k = 64 * block + bit`` is the cover's option ``slots[k]``."""

    revision = "Tables 1"

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        first, cell = cover.first, cover.items[cover.start[:-1]]
        self.blocks = starts_of(np.maximum(1, -(-np.diff(first) // 64))).astype(u64)
        slot = 64 * self.blocks[cell].astype(np.int64) + np.arange(len(cell)) - first[cell]
        self.slots = np.full(64 * int(self.blocks[-1]), NONE)
        self.slots[slot] = np.arange(len(cell))

        owner = owners(cover.start)
        word, bit = np.divmod(cover.items - cell[owner], 64)
        if word.max(initial=0) > HIGH:
            raise Declined(
                f"a piece reaches {(64 * word + bit).max()} cells ahead, and 127 is its most"
            )
        self.adds = np.zeros((len(self.slots), 4), u64)
        np.bitwise_or.at(self.adds, (slot[owner], word), u64(1) << bit.astype(u64))

        self.counters = _counters(cover)
        limited = cover.multiplicity != NONE
        shift, mask, _, most = self.counters[cover.multiplicity[limited]].T
        self.adds[slot[limited], SPENT] = cover.amount[limited].astype(u64) << shift
        limits = np.zeros((len(self.slots), 3), np.int64)
        limits[slot[limited]] = np.transpose([shift, mask, most]).astype(np.int64)
        limits[slot[limited], 2] -= cover.amount[limited]

        used = np.bitwise_or.reduce(self.adds, axis=0).view(np.uint8).reshape(4, 8)
        needed = np.flatnonzero(used[tuple(_BYTES.T)]).max(initial=0) + 1
        self.width = next(width for width in (6, 10, 24) if width >= needed)
        if len(self.slots) * self.width * 32 > _MOST_TABLE_BYTES:
            raise Declined(f"its tables for {cover.n_items:,} cells would take over 1 GB")
        self.fits = _tabulate(self.adds, limits, self.slots != NONE, _BYTES[: self.width])
        self.support = support_tables(cover, 4 if self.width == 6 else 8)

    def new_state(self) -> Array:
        return np.zeros((self.cover.n_items + 1, 8), u64)

    def walk(self, state: Array, control: Array) -> bool:
        return _walk(
            state,
            self.fits,
            self.support,
            self.width,
            self.blocks,
            self.adds,
            self.counters,
            control,
        )

    def chosen(self, state: Array, level: int) -> Array:
        options: Array = self.slots[state[:level, OPTION]]
        return options


def _counters(cover: StrictCover) -> Array:
    """Return (shift, mask, least, most) of each multiplicity's count. None straddles two bytes."""
    counters, shift = [], 0
    for least, most in zip(cover.least.tolist(), cover.most.tolist(), strict=True):
        bits = most.bit_length()
        if shift % 8 + bits > 8:
            shift += -shift % 8
        if bits > 8 or shift + bits > 64:
            raise Declined("it counts each piece up to 255, and all of them in 64 bits")
        counters.append((shift if bits else 0, (1 << bits) - 1, least, most))
        shift += bits
    return np.array(counters, u64).reshape(-1, 4)


@kernel
def _tabulate(adds: Array, limits: Array, present: Array, sources: Array) -> Array:
    """Return the tables. An option fits while its counter, (shift, mask), is within its limit."""
    fits = np.empty((len(adds) // 64, len(sources), 256), u64)
    for block in range(len(fits)):
        for table in range(len(sources)):
            word, byte = sources[table]
            own, clash = u64(0), np.zeros(8, u64)
            for bit in range(64):
                option = 64 * block + bit
                own |= u64(present[option] and limits[option, 2] >= 0) << u64(bit)
                for at in range(8 if word != SPENT else 0):
                    clash[at] |= (adds[option, word] >> u64(8 * byte + at) & u64(1)) << u64(bit)
            row = fits[block, table]
            row[0] = own
            for value in range(1, 256):
                row[value] = row[value & (value - 1)] & ~clash[trailing_zeros(value)]
            for bit in range(64 if word == SPENT else 0):
                shift, mask, limit = limits[64 * block + bit]
                if mask and shift // 8 == byte:
                    for value in range(256):
                        row[value] &= ~(u64(value >> shift % 8 & mask > limit) << u64(bit))
    return fits.ravel()


@inline
def _look(fits: Array, at: u64, table: int, word: u64, byte: int) -> u64:
    return fits[at + u64(256 * table) + (word >> u64(8 * byte) & u64(255))]  # type: ignore[no-any-return]


@inline
def _fitting(fits: Array, width: int, block: u64, low: u64, high: u64, spent: u64) -> u64:
    at = block * u64(256 * width)
    fit = _look(fits, at, 0, low, 0) & _look(fits, at, 1, low, 1) & _look(fits, at, 2, low, 2)
    fit &= _look(fits, at, 3, low, 3) & _look(fits, at, 4, spent, 0) & _look(fits, at, 5, spent, 1)
    if width > 6:
        for byte in range(4, 8):
            fit &= _look(fits, at, 2 + byte, low, byte)
        if width > 10:
            for byte in range(8):
                fit &= _look(fits, at, 10 + byte, high, byte)
            for byte in range(2, 8):
                fit &= _look(fits, at, 16 + byte, spent, byte)
    return fit


@inline
def _isolates(support: Array, width: int, cell: u64, low: u64) -> bool:
    at, safe = cell * u64(1024 if width == 6 else 2048), low
    for byte in range(4):
        safe |= _look(support, at, byte, low, byte)
    if width > 6:
        for byte in range(4, 8):
            safe |= _look(support, at, byte, low, byte)
    return bool(~safe != 0)


@inline
def _is_solution(counters: Array, spent: u64, level: int, control: Array) -> bool:
    enough = level >= control[DEPTH] or control[SHARD] == 0
    for multiplicity in range(len(counters)):
        enough &= (
            spent >> counters[multiplicity, 0] & counters[multiplicity, 1]
            >= counters[multiplicity, 2]
        )
    return bool(enough)


@bare_kernel
def _walk(
    stack: Array,
    fits: Array,
    support: Array,
    width: int,
    blocks: Array,
    adds: Array,
    counters: Array,
    control: Array,
) -> bool:
    """Search on from where ``control`` says.

    Invariant: every cell before ``cell`` is covered; bit i of the window says whether cell + i is;
    and ``untried`` holds the options of ``block`` that fit and have not been tried. Row l of the
    stack holds the same for the ancestor at level l, and the option that it is trying.
    """
    stack, adds = rows(stack, 8), rows(adds, 4)
    cells, one, split = u64(len(blocks) - 1), u64(1), control[DEPTH] - 1
    low = high = spent = cell = block = untried = u64(0)
    level, nodes = control[LEVEL], control[NODES]
    if cells == 0:
        found = level < 0 and _is_solution(counters, spent, 0, control)
        control[LEVEL], control[FOUND] = 0, control[FOUND] + found
        return bool(found and control[PAUSE])
    if level < 0:
        level, untried = 0, _fitting(fits, width, block, low, high, spent)
    else:
        block = blocks[1]  # Resume at a spent node, from which the search backs up.
    while True:
        while untried == 0:
            block += one
            if block < blocks[cell + one]:
                untried = _fitting(fits, width, block, low, high, spent)
            elif level == 0:
                control[NODES] = nodes
                return False
            else:
                level -= 1
                top = u64(level)
                low, high, spent = stack[top, LOW], stack[top, HIGH], stack[top, SPENT]
                cell, block, untried = stack[top, CELL], stack[top, BLOCK], stack[top, UNTRIED]
        option = u64(64) * block + trailing_zeros(untried)
        untried &= untried - one
        if level == split:
            control[SEEN] += 1
            if control[SEEN] % control[SHARDS] != control[SHARD]:
                continue
        nodes += 1
        new_low, new_high = low | adds[option, LOW], high | adds[option, HIGH]
        new_spent, new_cell = spent + adds[option, SPENT], cell
        while ~new_low == 0:
            new_low, new_high, new_cell = new_high, u64(0), new_cell + u64(64)
        skip = trailing_zeros(~new_low)
        new_low, new_high = new_low >> skip | new_high << one << u64(63) - skip, new_high >> skip
        new_cell += skip
        new_block, fit = blocks[new_cell], u64(0)
        if new_cell < cells:
            fit = _fitting(fits, width, new_block, new_low, new_high, new_spent)
            stuck = (fit == 0) & (new_block + one == blocks[new_cell + one])
            if stuck | _isolates(support, width, new_cell, new_low):
                continue
        top = u64(level)
        stack[top, LOW], stack[top, HIGH], stack[top, SPENT] = low, high, spent
        stack[top, CELL], stack[top, BLOCK], stack[top, UNTRIED] = cell, block, untried
        stack[top, OPTION] = option
        if new_cell < cells:
            low, high, spent, cell = new_low, new_high, new_spent, new_cell
            block, untried, level = new_block, fit, level + 1
        elif _is_solution(counters, new_spent, level + 1, control):
            control[FOUND] += 1
            if control[PAUSE]:
                control[LEVEL], control[NODES] = level + 1, nodes
                return True
