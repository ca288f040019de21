"""One step of the sweep: from a sorted array of states to the next.

A move takes each state that matches a bit pattern, and adds a constant to it. That keeps the order,
so each move gives a sorted run, and merging the runs brings equal states together: no hashing, and
every array is read and written front to back. `merge` takes three runs, since that many fit in
registers; a step with more moves merges two more into the result, again and again.

A state's *value*, such as a count, is a row of words, called *lanes*. The argument ``lanes`` only
carries their number. If it is a tuple, that is compiled in, as for short `keys`.
"""

from collections.abc import Sized

import numpy as np

from tilesat.algorithms.frontier.keys import Key, equal, matches, read, with_word, write
from tilesat.algorithms.jit import bare_kernel, rows
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.model.arrays import Array

u64 = np.uint64
#: A move takes the states with ``key & test == want``, and adds ``delta``. These are those three.
_Move = tuple[Key, Key, Key]

#: Unsigned numbers keep a sum with a row's number unsigned.
ONE, TWO = u64(1), u64(2)
#: A word of all ones.
ALL = u64(2**64 - 1)
#: States that `prune` looks at together.
BLOCK = 512


@inline
def _less(a: Key, b: Key) -> bool:
    less = a[0] < b[0]
    for word in range(1, len(a)):
        less = a[word] < b[word] or (less and a[word] == b[word])
    return bool(less)


@inline
def _seek(keys: Array, row: u64, end: u64, move: _Move, head: Key) -> tuple[u64, Key]:
    """Return the next row that a move takes and the key that it makes, or all ones at the end.

    That key takes the place of ``head``.
    """
    test, want, delta = move
    while row < end and not matches(read(head, keys, row), test, want):
        row += ONE
    for word in range(len(head)):
        head = with_word(head, word, keys[row, word] + delta[word] if row < end else ALL)
    return row, head


@inline
def _move(zero: Key, moves: Array, number: int) -> _Move:
    first = u64(3 * number)
    return read(zero, moves, first), read(zero, moves, first + ONE), read(zero, moves, first + TWO)


@subroutine
def _add(
    values: Array,
    row: u64,
    new: Array,
    to: u64,
    lanes: Sized,
    first: bool,
    factor: Array,
    moduli: Array | None,
    cheapest: bool | None,
) -> None:
    """Bring ``values[row]`` into ``new[to]``, or overwrite that if this is the ``first`` to come.

    With ``cheapest``, a value is a cost: ``factor`` is added, and the least is kept. With some
    ``moduli``, each lane is a residue, which is multiplied by ``factor``. Otherwise the lanes are
    the limbs of one long count. numba drops the branches that ``None`` rules out.
    """
    if cheapest is not None and cheapest:
        cost = values[row, 0] + factor[0]
        new[to, 0] = cost if first else min(cost, new[to, 0])
    elif moduli is not None and len(moduli):
        for lane in range(len(lanes)):
            total = values[row, lane]
            if factor[lane] != ONE:
                total = total * factor[lane] % moduli[lane]
            total += u64(0) if first else new[to, lane]
            # Below the modulus the unsigned difference wraps round, so the lesser is the residue.
            new[to, lane] = min(total, total - moduli[lane])
    else:
        carry = u64(0)
        for lane in range(len(lanes)):
            old, added = u64(0) if first else new[to, lane], values[row, lane]
            new[to, lane] = total = old + added + carry
            # The carry out of the top bit, found without a branch.
            carry = u64(0) if first else (old & added | (old | added) & ~total) >> u64(63)


@bare_kernel
def merge(
    zero: Key,
    lanes: Sized,
    a_keys: Array,
    a_values: Array,
    keys: Array,
    values: Array,
    spans: Array,
    moves: Array,
    options: Array,
    factors: Array,
    moduli: Array | None,
    cheapest: bool | None,
    new_keys: Array,
    new_values: Array,
    filled: int,
    heads: Array,
) -> int:
    """Merge the runs of moves a, b and c until they end or the new arrays are full.

    Move a reads ``a_keys`` and ``a_values``, and the others ``keys`` and ``values``. ``moves`` has
    nine keys: each move's test, want and delta. ``options`` has each move's row of ``factors``.
    ``spans``, of shape (3, 2), has the range of rows that each move reads. Its start is moved up,
    so that a call can go on where the last call stopped. ``heads`` is room for three keys.
    Returns the rows filled.

    Invariant: each *head* is the least key that its run has yet to give, and every new key is less
    than all the heads, so that its value is complete.
    """
    words, width = len(zero), len(lanes)
    a_keys, keys, new_keys = rows(a_keys, words), rows(keys, words), rows(new_keys, words)
    a_values, values, new = rows(a_values, width), rows(values, width), rows(new_values, width)
    moves, size = rows(moves, words), u64(filled)
    a_move, b_move, c_move = _move(zero, moves, 0), _move(zero, moves, 1), _move(zero, moves, 2)
    a_factor, b_factor, c_factor = factors[options[0]], factors[options[1]], factors[options[2]]
    a_end, b_end, c_end = spans[0, 1], spans[1, 1], spans[2, 1]
    a, a_head = _seek(a_keys, spans[0, 0], a_end, a_move, read(zero, heads, u64(0)))
    b, b_head = _seek(keys, spans[1, 0], b_end, b_move, read(zero, heads, ONE))
    c, c_head = _seek(keys, spans[2, 0], c_end, c_move, read(zero, heads, TWO))
    room = u64(len(new_keys))
    while size < room:
        # Most keys come from one run alone, and many in a row: these loops take them quickly.
        bound = b_head if _less(b_head, c_head) else c_head
        while _less(a_head, bound) and size < room:
            write(new_keys, size, a_head)
            _add(a_values, a, new, size, lanes, True, a_factor, moduli, cheapest)
            a, a_head = _seek(a_keys, a + ONE, a_end, a_move, a_head)
            size += ONE
        bound = a_head if _less(a_head, c_head) else c_head
        while _less(b_head, bound) and size < room:
            write(new_keys, size, b_head)
            _add(values, b, new, size, lanes, True, b_factor, moduli, cheapest)
            b, b_head = _seek(keys, b + ONE, b_end, b_move, b_head)
            size += ONE
        key = bound if _less(bound, b_head) else b_head
        if key[-1] == ALL or size == room:
            break
        in_a, in_b, in_c = equal(a_head, key), equal(b_head, key), equal(c_head, key)
        write(new_keys, size, key)
        if in_a:
            _add(a_values, a, new, size, lanes, True, a_factor, moduli, cheapest)
            a, a_head = _seek(a_keys, a + ONE, a_end, a_move, a_head)
        if in_b:
            _add(values, b, new, size, lanes, not in_a, b_factor, moduli, cheapest)
            b, b_head = _seek(keys, b + ONE, b_end, b_move, b_head)
        if in_c:
            _add(values, c, new, size, lanes, not (in_a or in_b), c_factor, moduli, cheapest)
            c, c_head = _seek(keys, c + ONE, c_end, c_move, c_head)
        size += ONE
    spans[0, 0], spans[1, 0], spans[2, 0] = a, b, c
    return int(np.int64(size))


@bare_kernel
def dash(
    zero: Key,
    lanes: Sized,
    keys: Array,
    values: Array,
    size: int,
    step: int,
    end: int,
    limit: int,
    first: Array,
    used: Array,
    moves: Array,
    options: Array,
    factors: Array,
    moduli: Array | None,
    cheapest: bool | None,
    spans: Array,
    heads: Array,
) -> tuple[int, int, int, int, int]:
    """Take steps up to ``end``, while layers stay below ``limit`` states and no count overflows.

    ``keys`` and ``values`` hold three buffers, and the layer before ``step`` is ``size`` rows of
    buffer 0. ``first``, ``used``, ``moves`` and ``options`` are those of `Passes`. Returns the step
    reached, the buffer and size of its layer, and the total and greatest size on the way.

    Invariant: buffer ``held`` has the layer before ``step``, and no pass writes to it.
    """
    held = states = peak = 0
    while step < end and 0 < size < limit:
        if moduli is None or not len(moduli):
            top = u64(0)
            for row in range(size):
                top |= values[held, row, len(lanes) - 1]
            # A step of p passes has at most 2p + 1 moves, and so adds up at most that many counts.
            if top > ALL // u64(2 * (first[step + 1] - first[step]) + 1):
                break
        source, filled = held, size
        for index in range(first[step], first[step + 1]):
            # Write to a buffer that is neither ``held`` nor ``source``. The numbers add up to 3.
            target = (held + 1) % 3 if source == held else 3 - held - source
            for move in range(3):
                spans[move, 0] = 0
                # An unused move reads nothing, move 0 the source, and the others the held layer.
                spans[move, 1] = 0 if move >= used[index] else size if move else filled
            filled = merge(
                zero,
                lanes,
                keys[source],
                values[source],
                keys[held],
                values[held],
                spans,
                moves[index],
                options[index],
                factors,
                moduli,
                cheapest,
                keys[target],
                values[target],
                int(np.int64(0)),  # A literal would have merge compiled once more.
                heads,
            )
            if filled == keys.shape[1]:  # The buffer is full, so this step is left undone.
                return step, held, size, states, peak
            source = target
        step, held, size = step + 1, source, filled
        states, peak = states + size, max(peak, size)
    return step, held, size, states, peak


@bare_kernel
def prune(
    zero: Key,
    keys: Array,
    values: Array,
    patterns: Array,
    ends: Array,
    cap: u64,
    hit: Array,
    dead: Array,
) -> int:
    """Drop the vetoed states, and those whose value is above ``cap``. Return how many are left.

    A veto is a (test, want) pattern that matches, then any number that do not; ``ends`` says where
    each veto's patterns end. The inner loops run over a block of states, so that they vectorise.
    ``hit`` and ``dead`` are scratch space for a block: whether this veto, or any, drops each state.
    """
    words, kept = len(zero), u64(0)
    keys, patterns = rows(keys, words), rows(patterns, words)
    for first in range(0, len(keys), BLOCK):
        block, begin = rows(keys[first : first + BLOCK], words), 0
        for at in range(len(block)):
            dead[at] = cap != ALL and values[u64(first + at), 0] > cap
        for end in ends:
            for pattern in range(begin, end):
                test = read(zero, patterns, u64(2 * pattern))
                want = read(zero, patterns, u64(2 * pattern + 1))
                if pattern == begin:
                    for at in range(len(block)):
                        hit[at] = matches(read(zero, block, u64(at)), test, want)
                else:
                    for at in range(len(block)):
                        hit[at] &= not matches(read(zero, block, u64(at)), test, want)
            for at in range(len(block)):
                dead[at] |= hit[at]
            begin = end
        for at in range(len(block)):
            for word in range(words):
                keys[kept, word] = block[at, word]
            for lane in range(values.shape[1]):
                values[kept, lane] = values[u64(first + at), lane]
            kept += ONE - u64(dead[at])
    return int(kept)
