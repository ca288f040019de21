"""The bitboard search, and the tables that tell it without a test which placements fit.

A node is a window of 128 bits that starts at the first free cell, so the board may have any size,
and a word ``spent`` with a small counter for each multiplicity. A set bit is a covered cell.

The options that begin at a cell come in blocks of 64 *slots*, so that a set of them is one word.
For each block, and each byte of the node, a table gives the set of options that agree with that
byte's value. The AND of six to twenty-four such sets is exactly the options that fit. A *move* is
a node together with an option that fits it.

Nodes are expanded a batch at a time. That leaves the inner loop no branch to mispredict, and lets
the processor work on several nodes at once.
"""

from collections.abc import Sequence, Sized
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.jit import bare_kernel, kernel, popcount, rows, trailing_zeros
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
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.cover.gaps import NONE, StrictCover
from tilesat.errors import Declined
from tilesat.model.arrays import Array, owners, starts_of

u64 = np.uint64
#: The arrays ``fits``, ``support``, ``blocks`` and ``adds`` of `Bitboards`.
_Arrays = tuple[Array, Array, Array, Array]
#: Two constants for the kernels, as lengths of tuples, since numba compiles those in. The first is
#: the number of tables for a block. The second is 1 if a cell may be taken for its one block,
#: and otherwise 2.
_Shape = tuple[Sized, Sized]

#: The words of a node, and of an option: the window's two halves, and the counters.
LOW, HIGH, SPENT = range(3)
#: What else the stack keeps of a node: its first free cell, one block of that cell, the options of
#: the block that fit and are not yet tried, and the move that led to the node.
CELL, BLOCK, UNTRIED, MOVE = range(3, 7)
#: Of each level: the first node that has untried options, and where its nodes end.
NEXT, END = range(2)
#: The (word, byte) behind each table. Most puzzles need the first 6 only, or the first 10.
_BYTES = np.array(
    [(LOW, 0), (LOW, 1), (LOW, 2), (LOW, 3), (SPENT, 0), (SPENT, 1)]
    + [(LOW, byte) for byte in range(4, 8)]
    + [(HIGH, byte) for byte in range(8)]
    + [(SPENT, byte) for byte in range(2, 8)]
)
#: The kernel is compiled for so many tables a block.
_WIDTHS = 6, 10, 24
#: A cover whose tables would be larger is declined.
_MOST_TABLE_BYTES = 1 << 30
#: The moves in a batch.
_BATCH = 512
#: Batches are smaller if the stack would otherwise have more than so many nodes.
_MOST_NODES = 1 << 20
#: Room for the moves beyond a full batch: its last node may add 64, and `_gather` writes in fours.
_SLACK = 68


class State(NamedTuple):
    """The nodes, level after level; where each level is; a batch; and the latest solution."""

    stack: Array
    levels: Array
    moves: Array
    path: Array


class Bitboards(Tree):
    """The kernel's option ``k = 64 * block + bit`` is the cover's option ``slots[k]``."""

    revision = "Tables 1"  # Checkpoints hold this text, so it does not follow the class's name.

    def __init__(self, cover: StrictCover) -> None:
        super().__init__(cover)
        first = cover.first
        first_cell = cover.items[cover.start[:-1]]
        options = np.arange(len(first_cell))
        blocks_by_cell = np.maximum(1, (np.diff(first) + 63) // 64)
        #: The first block of each cell.
        self.blocks = starts_of(blocks_by_cell).astype(u64)
        first_slot = 64 * self.blocks[first_cell].astype(np.int64)
        self._slot_of = first_slot + options - first[first_cell]
        self.slots = np.full(64 * int(self.blocks[-1]), NONE)
        self.slots[self._slot_of] = options

        #: What each slot adds to a node. One more row, which adds nothing, leads to the root.
        self.adds = np.zeros((len(self.slots) + 1, 4), u64)
        self._add_cells(first_cell)
        self.counters = _counters(cover)
        limits = self._add_amounts()

        #: The number of tables for each block.
        self.width = _width(self.adds)
        table_bytes = 256 * 8
        if len(self.slots) // 64 * self.width * table_bytes > _MOST_TABLE_BYTES:
            raise Declined(f"its tables for {cover.n_items:,} cells would take over 1 GB")
        #: Flattened from the shape (blocks, width, 256): the slots that agree with a byte's value.
        self.fits = _tabulate(self.adds, limits, self.slots != NONE, _BYTES[: self.width])
        #: The tables that spot isolated cells.
        self.support = support_tables(cover, window_bytes=4 if self.width == 6 else 8)

    def _add_cells(self, first_cell: Array) -> None:
        """Enter each option's cells in ``adds``, counted from its first."""
        owner = owners(self.cover.start)
        ahead = self.cover.items - first_cell[owner]
        if ahead.max(initial=0) > 127:
            raise Declined(f"a piece reaches {ahead.max()} cells ahead, and 127 is its most")
        word, bit = np.divmod(ahead, 64)
        np.bitwise_or.at(self.adds, (self._slot_of[owner], word), u64(1) << bit.astype(u64))

    def _add_amounts(self) -> Array:
        """Enter each option's amount in ``adds``.

        Return each slot's (shift, mask, limit): it fits while that counter is within the limit.
        """
        limited = self.cover.multiplicity != NONE
        slots = self._slot_of[limited]
        amounts = self.cover.amount[limited]
        shift, mask, _, most = self.counters[self.cover.multiplicity[limited]].astype(np.int64).T
        self.adds[slots, SPENT] = amounts.astype(u64) << shift.astype(u64)
        limits = np.zeros((len(self.slots), 3), np.int64)
        limits[slots] = np.column_stack([shift, mask, most - amounts])
        return limits

    def can_start_from(self, options: Sequence[int]) -> bool:
        window_bits = 128 if self.width > 10 else 64
        return not options or self.cover.n_items < window_bits

    def new_state(self) -> State:
        n_levels = self.cover.n_items + 2
        # A move gives a node for each block of its next cell, and each level holds a batch.
        nodes_per_move = n_levels * int(np.diff(self.blocks).max(initial=1))
        batch = max(1, min(_BATCH, _MOST_NODES // nodes_per_move))
        state = State(
            stack=np.empty((nodes_per_move * (batch + 64), 8), u64),
            levels=np.empty((n_levels, 2), u64),
            moves=np.empty(batch + _SLACK, u64),
            path=np.empty(n_levels, u64),
        )
        self._write_start(state.stack[0])
        return state

    def _write_start(self, node: Array) -> None:
        """Write the root's parent, in which the options of ``start`` are laid."""
        cover = self.cover
        covered = 0
        for option in self.start:
            for item in cover.items[cover.start[option] : cover.start[option + 1]].tolist():
                covered |= 1 << item
        first_free_bit = ~covered & (covered + 1)
        cell = first_free_bit.bit_length() - 1
        node[HIGH], node[LOW] = divmod(covered >> cell, 2**64)
        node[SPENT] = self.adds[self._slot_of[list(self.start)], SPENT].sum()
        node[CELL] = node[BLOCK] = cell

    def walk(self, state: State, control: Array) -> bool:
        tables = self.fits, self.support, self.blocks, self.adds
        one_block_a_cell = len(self.slots) <= 64 * self.cover.n_items
        is_streamlined = one_block_a_cell and self.width < max(_WIDTHS)
        shape = (0,) * self.width, (0,) if is_streamlined else (0, 0)
        return _walk(*state, tables, shape, self.counters, control)

    def chosen(self, state: State, level: int) -> Array:
        options: Array = self.slots[state.path[:level]]
        return options


def _width(adds: Array) -> int:
    """Return how many tables a block needs, to read each byte of a node that an option changes."""
    used = np.bitwise_or.reduce(adds, axis=0).view(np.uint8).reshape(4, 8)
    # With fewer than 24 tables the kernel keeps only the low word, which must then never be full.
    # So an option that reaches its top bit counts as reaching the high word.
    used[HIGH, 0] |= used[LOW, 7] >> 7
    needed = np.flatnonzero(used[tuple(_BYTES.T)]).max(initial=0) + 1
    return min(width for width in _WIDTHS if width >= needed)


def _counters(cover: StrictCover) -> Array:
    """Return (shift, mask, least, most) of each multiplicity's count. None straddles two bytes."""
    counters = []
    shift = 0
    for least, most in zip(cover.least.tolist(), cover.most.tolist(), strict=True):
        bits = most.bit_length()
        if shift % 8 + bits > 8:
            shift += -shift % 8  # On to the next byte.
        if bits > 8 or shift + bits > 64:
            raise Declined("it counts each piece up to 255, and all of them in 64 bits")
        counters.append((shift if bits else 0, (1 << bits) - 1, least, most))
        shift += bits
    return np.array(counters, u64).reshape(-1, 4)


@kernel
def _tabulate(adds: Array, limits: Array, present: Array, sources: Array) -> Array:
    """Return `Bitboards.fits`.

    ``limits`` is from `Bitboards._add_amounts`, ``present`` says which slots hold an option, and
    ``sources`` is the (word, byte) of each table.
    """
    fits = np.empty((len(adds) // 64, len(sources), 256), u64)
    for block in range(len(fits)):
        for table in range(len(sources)):
            word, byte = sources[table]
            # ``own`` is the block's usable options, and ``clash[b]`` those that cover the cell at
            # bit b of this byte.
            own, clash = u64(0), np.zeros(8, u64)
            for bit in range(64):
                option = 64 * block + bit
                own |= u64(present[option] and limits[option, 2] >= 0) << u64(bit)
                for at in range(8 if word != SPENT else 0):
                    clash[at] |= (adds[option, word] >> u64(8 * byte + at) & u64(1)) << u64(bit)
            row = fits[block, table]
            row[0] = own
            for value in range(1, 256):
                # What fits without the value's lowest bit, less what clashes with that bit.
                row[value] = row[value & (value - 1)] & ~clash[trailing_zeros(value)]
            # In a byte of counters, an option is out wherever its counter is over its limit.
            for bit in range(64 if word == SPENT else 0):
                shift, mask, limit = limits[64 * block + bit]
                if mask and shift // 8 == byte:
                    for value in range(256):
                        row[value] &= ~(u64(value >> shift % 8 & mask > limit) << u64(bit))
    return fits.ravel()


@inline
def _look(fits: Array, at: u64, table: int, word: u64, byte: int) -> u64:
    """Look up one byte of a word in a table. The tables are counted from index ``at``."""
    return fits[at + u64(256 * table) + (word >> u64(8 * byte) & u64(255))]  # type: ignore[no-any-return]


@inline
def _fitting(fits: Array, width: int, block: u64, low: u64, high: u64, spent: u64) -> u64:
    """Return the set of a block's options that fit a node. The tables are in `_BYTES`' order."""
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
def _safe_cells(support: Array, width: int, cell: u64, low: u64) -> int:
    """Return how many of the low word's 64 cells are not isolated. Fewer than 64 is a dead end."""
    # A cell has 4 or 8 tables of 256 entries. The covered cells are safe to begin with.
    at, safe = cell * u64(1024 if width == 6 else 2048), low
    for byte in range(4):
        safe |= _look(support, at, byte, low, byte)
    if width > 6:
        for byte in range(4, 8):
            safe |= _look(support, at, byte, low, byte)
    return popcount(safe)


@inline
def _is_solution(counters: Array, spent: u64, level: int, control: Array) -> bool:
    """Say whether a full board counts: this shard owns it, and each counter has its least."""
    enough = level >= control[DEPTH] or control[SHARD] == 0
    for multiplicity in range(len(counters)):
        enough &= (
            spent >> counters[multiplicity, 0] & counters[multiplicity, 1]
            >= counters[multiplicity, 2]
        )
    return bool(enough)


@subroutine
def _gather(stack: Array, at: u64, end: u64, moves: Array) -> tuple[u64, u64]:
    """List the options of the nodes from ``at`` on, each as ``node << 32 | option``.

    Returns the next node, and the number of moves. Four are written at a time whether or not there
    are so many, since that is quicker than asking.
    """
    stack, size = rows(stack, 8), u64(0)
    while at < end and size < u64(len(moves) - _SLACK):
        untried, first = stack[at, UNTRIED], at << u64(32) | u64(64) * stack[at, BLOCK]
        place, size, at = size, size + u64(popcount(untried)), at + u64(1)
        while True:
            for offset in range(4):
                moves[place + u64(offset)] = first + trailing_zeros(untried)
                untried &= untried - u64(1)
            place += u64(4)
            if place >= size:
                break
    return at, size


@subroutine
def _own_share(moves: Array, size: u64, control: Array) -> u64:
    """Keep, at the front, the moves that belong to this shard, and return their number."""
    kept = u64(0)
    for at in range(size):
        control[SEEN] += 1
        moves[kept] = moves[at]
        kept += u64(control[SEEN] % control[SHARDS] == control[SHARD])
    return kept


@subroutine
def _make(
    stack: Array, moves: Array, first: u64, size: u64, out: u64, tables: _Arrays, shape: _Shape
) -> tuple[u64, u64]:
    """Make moves from ``first`` on, and put the live nodes that they give at row ``out``.

    Stops at a move that covers the last cell. Returns that move's place, and the next free row.
    """
    fits, support, blocks, adds = tables
    stack, adds, width, one = rows(stack, 8), rows(adds, 4), len(shape[0]), u64(1)
    for at in range(first, size):
        parent, option = moves[at] >> u64(32), moves[at] & u64(2**32 - 1)
        low, high = stack[parent, LOW] | adds[option, LOW], u64(0)
        spent, cell = stack[parent, SPENT] + adds[option, SPENT], stack[parent, BLOCK]
        if len(shape[1]) > 1:  # Otherwise a cell and its block have the same number.
            cell = stack[parent, CELL]
        if width > 10:
            high = stack[parent, HIGH] | adds[option, HIGH]
            while ~low == 0:
                low, high, cell = high, u64(0), cell + u64(64)
        # Slide the window to the first free cell. The high word moves left by 64 - skip in two
        # shifts, since a single shift by 64 is undefined.
        skip = trailing_zeros(~low)
        low, high, cell = low >> skip | high << one << u64(63) - skip, high >> skip, cell + skip
        if cell >= u64(len(blocks) - 1):
            return u64(at), out
        block = blocks[cell] if len(shape[1]) > 1 else cell
        safe = _safe_cells(support, width, cell, low)
        while True:
            fit = _fitting(fits, width, block, low, high, spent)
            stack[out, LOW], stack[out, SPENT] = low, spent
            if len(shape[1]) > 1:
                stack[out, CELL] = cell
            stack[out, BLOCK], stack[out, UNTRIED], stack[out, MOVE] = block, fit, moves[at]
            if width > 10:
                stack[out, HIGH] = high
            # Keep the node if all 64 cells are safe and some option fits. This is written as a sum,
            # since the compiler would make a branch of ``and``.
            out, block = out + u64(safe + (fit != 0) > 64), block + one
            if len(shape[1]) == 1 or block == blocks[cell + one]:
                break
    return size, out


@bare_kernel
def _walk(
    stack: Array,
    levels: Array,
    moves: Array,
    path: Array,
    tables: _Arrays,
    shape: _Shape,
    counters: Array,
    control: Array,
) -> bool:
    """Search on from where ``control`` says. In a new stack, row 0 is the root's parent.

    Invariant: in each node every cell before ``cell`` is covered; bit i of the window says whether
    cell + i is; and ``untried`` holds options of ``block`` that fit. The nodes of each level are
    children of the level before, in the order in which a depth-first search would meet them.
    """
    adds, level, one = tables[3], control[LEVEL], u64(1)
    if level < 0:
        level, moves[0] = 0, len(adds) - 1  # That last option adds nothing.
        full, levels[0, END] = _make(stack, moves, u64(0), one, one, tables, shape)
        levels[0, NEXT] = one
        # `_make` stops at move 0 only if the options of the start cover the whole board.
        if full == 0 and _is_solution(counters, stack[0, SPENT], 0, control):
            control[LEVEL], control[FOUND] = 0, control[FOUND] + 1
            return bool(control[PAUSE])
    while level >= 0:
        end = out = levels[level, END]
        if levels[level, NEXT] == end:
            level -= 1
            continue
        levels[level, NEXT], size = _gather(stack, levels[level, NEXT], end, moves)
        if level == control[DEPTH] - 1:
            size = _own_share(moves, size, control)
        at, level = u64(0), level + 1
        while at < size:
            at, out = _make(stack, moves, at, size, out, tables, shape)
            if at == size:
                break
            # `_make` has stopped at a move that covers the last cell.
            move, at = moves[at], at + one
            parent, option = move >> u64(32), move & u64(2**32 - 1)
            if _is_solution(counters, stack[parent, SPENT] + adds[option, SPENT], level, control):
                control[FOUND] += 1
                if control[PAUSE]:  # The moves after this one go back to their nodes.
                    stack[parent, UNTRIED] &= ~one << option % u64(64)
                    levels[level - 1, NEXT] = parent
                    levels[level, NEXT], levels[level, END] = end, out
                    for back in range(level - 1, -1, -1):
                        path[back], move = move & u64(2**32 - 1), stack[move >> u64(32), MOVE]
                    control[LEVEL], control[NODES] = level, control[NODES] + np.int64(at)
                    return True
        levels[level, NEXT], levels[level, END] = end, out
        control[NODES] += np.int64(size)
    return False
