"""One step of a thinned sweep, and a run of many.

A state has a *key*, as in the exact sweep, and two logarithms: of its count, and of the guess at
its completions. Equal keys are merged through a hash table. That keeps states in the order of their
parents, so that systematic sampling spreads its choice over all lines of descent.

The argument ``zero`` is the key 0, as in `keys`.
Indices are cast to ``u64`` in the hot loops, which spares numba its test for negative ones.
Plain loops stand for numpy's ``max``, ``sum`` and ``arange``, which are slow to compile.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.keys import Key, equal, matches, read, write
from tilesat.algorithms.jit import kernel, rows
from tilesat.algorithms.subroutines import inline, subroutine
from tilesat.algorithms.vectors import FLOAT_LANES, sum_by_bytes
from tilesat.model.arrays import Array

u64 = np.uint64

#: The keys of a move: it takes the states with ``key & TEST == WANT``, and adds ``DELTA``.
TEST, WANT, DELTA = u64(0), u64(1), u64(2)
#: A layer is thinned once it has this many times the states that are to be left.
SLACK = 1.3
#: A threshold will do if it leaves this share of the width. Any threshold keeps the count unbiased.
_FULL_ENOUGH = 0.97
#: The logarithm of the least importance, where the greatest is 1. It keeps `np.exp` from giving 0.
_LOG_LEAST_IMPORTANCE = -200.0
#: An odd number close to 2^64 divided by the golden ratio.
_MIXER = u64(0x9E3779B97F4A7C15)
#: In place of a state's row, where there is none.
_VACANT = -1


class Steps(NamedTuple):
    """A program and its guess, as arrays. Step ``s`` has the moves from ``first_move[s]`` on."""

    first_move: Array
    #: For each move, its three keys.
    moves: Array
    #: For each move, the logarithm of its weight.
    log_weight: Array
    first_veto: Array
    #: A veto is a pattern that matches, and then some that do not. Each has a test and a want.
    first_pattern: Array
    patterns: Array
    first_form: Array
    #: Affine functions of a key's bits, with the constant last. A step has one for each move, and
    #: then some more. A move adds its own to the guess's logarithm, less the squares of those.
    forms: Array


class Layer(NamedTuple):
    """The states between two steps."""

    keys: Array
    log_count: Array
    log_guess: Array


class Edges(NamedTuple):
    """The moves that were made in one step, each from a row of one layer to a row of the next."""

    parent: Array
    move: Array
    child: Array


@kernel
def sweep(
    zero: Key, steps: Steps, layer: Layer, first: int, end: int, width: int, offsets: Array
) -> tuple[Layer, int, int]:
    """Take some steps. Return the last layer, the states on the way, and the most in one layer.

    ``offsets`` has a random number from 0 to 1 for each step.

    Invariant: each key's expected count, which is 0 where it is absent, is its exact count.
    """
    states = peak = 0
    for step in range(first, end):
        layer, _ = _advance(zero, steps, layer, step)
        states += len(layer.keys)
        peak = max(peak, len(layer.keys))
        layer, _ = _thin(zero, layer, width, offsets[step])
        if not len(layer.keys):
            break
    return layer, states, peak


@kernel
def step_with_edges(
    zero: Key, steps: Steps, before: Layer, step: int, width: int, offset: float
) -> tuple[Layer, Edges, Array]:
    """Take one step as `sweep` does. Return the new layer, and the edges into the states it keeps.

    The last array has the fraction of its child's count that each edge has brought.
    """
    grown, edges = _advance(zero, steps, before, step)
    after, kept = _thin(zero, grown, width, offset)
    new_row = np.full(len(grown.keys), _VACANT, np.int32)
    for row in range(len(kept)):
        new_row[kept[row]] = row
    fraction = np.empty(len(edges.child))
    n_edges = 0
    for edge in range(len(edges.child)):
        parent, move, child = edges.parent[edge], edges.move[edge], edges.child[edge]
        if new_row[child] == _VACANT:
            continue
        brought = before.log_count[parent] + steps.log_weight[move]
        fraction[n_edges] = np.exp(brought - grown.log_count[child])
        edges.parent[n_edges] = parent
        edges.move[n_edges] = move
        edges.child[n_edges] = new_row[child]
        n_edges += 1
    staying = Edges(edges.parent[:n_edges], edges.move[:n_edges], edges.child[:n_edges])
    return after, staying, fraction[:n_edges]


@subroutine
def _advance(zero: Key, steps: Steps, layer: Layer, step: int) -> tuple[Layer, Edges]:
    """Return the layer after a step, and the edges that lead to it."""
    words = len(zero)
    first_move = steps.first_move[step]
    n_moves = steps.first_move[step + 1] - first_move
    forms = steps.forms[steps.first_form[step] : steps.first_form[step + 1]]
    gains = _gains(layer.keys, forms, n_moves)
    parents, moves = _matching_moves(zero, steps, layer, step)
    keys = _keys_after(zero, steps, layer, parents, moves)
    is_vetoed = _vetoed(zero, steps, keys, step)

    # Merge the equal keys. Both the keys and the edges that stay move to the front of their arrays.
    log_count = np.empty(len(keys))
    log_guess = np.empty(len(keys), np.float32)
    children = np.empty(len(keys), np.int32)
    hash_bits = int(np.log2(len(keys) + 1)) + 3
    row_by_hash = np.full(1 << hash_bits, _VACANT, np.int32)
    n_edges = size = 0
    for edge in range(len(keys)):
        if is_vetoed[edge]:
            continue
        parent, move = u64(parents[edge]), u64(moves[edge])
        place = _place_of(zero, rows(keys, words), u64(edge), row_by_hash, hash_bits)
        arriving = layer.log_count[parent] + steps.log_weight[move]
        child = row_by_hash[place]
        if child == _VACANT:
            child = row_by_hash[place] = size
            size += 1
            _copy(zero, rows(keys, words), u64(edge), u64(child))
            log_count[u64(child)] = arriving
            log_guess[u64(child)] = layer.log_guess[parent] + gains[move - u64(first_move), parent]
        else:
            log_count[child] = np.logaddexp(log_count[child], arriving)
        parents[u64(n_edges)] = parent
        moves[u64(n_edges)] = move
        children[u64(n_edges)] = child
        n_edges += 1
    return (
        Layer(keys[:size], log_count[:size], log_guess[:size]),
        Edges(parents[:n_edges], moves[:n_edges], children[:n_edges]),
    )


@subroutine
def _thin(zero: Key, layer: Layer, width: int, offset: float) -> tuple[Layer, Array]:
    """Return about ``width`` states of a layer, and the rows that they had in it.

    This is the resampling of Fearnhead and Clifford. A state's *importance* is its count times its
    guess. It stays with the chance min(1, importance / threshold), and its count is divided by that
    chance.
    """
    size = len(layer.keys)
    if size <= SLACK * width:
        return layer, _all_rows(size)
    log_importance, importance = _importances(layer)
    threshold = _threshold(importance, width)
    kept = _systematic_sample(importance, threshold, offset)

    keys = np.empty((len(kept), len(zero)), u64)
    log_count = np.empty(len(kept))
    log_guess = np.empty(len(kept), np.float32)
    log_threshold = np.log(threshold)
    for new in range(len(kept)):
        row = u64(kept[new])
        for word in range(len(zero)):
            keys[new, word] = layer.keys[row, word]
        log_count[new] = layer.log_count[row] + max(0.0, log_threshold - log_importance[row])
        # Only the ratios of the guesses matter, and a short float is most precise near 0.
        log_guess[new] = layer.log_guess[row] - layer.log_guess[0]
    return Layer(keys, log_count, log_guess), kept


@subroutine
def _all_rows(size: int) -> Array:
    numbers = np.empty(size, np.int32)
    for row in range(size):
        numbers[row] = row
    return numbers


@subroutine
def _importances(layer: Layer) -> tuple[Array, Array]:
    """Return each state's importance, as a logarithm and as it is. The greatest is 1."""
    size = len(layer.keys)
    log_importance, importance = np.empty(size), np.empty(size)
    log_greatest = -np.inf
    for row in range(size):
        log_importance[row] = layer.log_count[row] + layer.log_guess[row]
        log_greatest = max(log_greatest, log_importance[row])
    for row in range(size):
        log_importance[row] = max(log_importance[row] - log_greatest, _LOG_LEAST_IMPORTANCE)
        importance[row] = np.exp(log_importance[row])
    return log_importance, importance


@subroutine
def _threshold(importance: Array, width: int) -> float:
    """Return the threshold at which the chances to stay add up to about ``width``."""
    total = 0.0
    for each in importance:
        total += each
    threshold = total / width
    while True:
        n_certain = 0
        others = 0.0
        for each in importance:
            n_certain += each >= threshold
            others += each if each < threshold else 0.0
        if n_certain + others / threshold > _FULL_ENOUGH * width:
            return threshold
        threshold = others / (width - n_certain)


@subroutine
def _systematic_sample(importance: Array, threshold: float, offset: float) -> Array:
    """Return the rows at which the running sum of the chances passes a whole number."""
    kept = np.empty(len(importance) + 1, np.int32)
    n_kept = 0
    total = offset
    for row in range(len(importance)):
        kept[u64(n_kept)] = row  # It is overwritten, unless the sum now passes a whole number.
        total += min(1.0, importance[row] / threshold)
        n_kept = int(total)
    return kept[:n_kept]


@subroutine
def _matching_moves(zero: Key, steps: Steps, layer: Layer, step: int) -> tuple[Array, Array]:
    """Return each pair of a state's row and a move that takes that state."""
    words = len(zero)
    keys, move_keys = rows(layer.keys, words), rows(steps.moves, words)
    first, end = steps.first_move[step], steps.first_move[step + 1]
    parents = np.empty(len(keys) * (end - first) + 1, np.int32)
    moves = np.empty_like(parents)
    found = u64(0)
    for parent in range(len(keys)):
        for move in range(first, end):
            parents[found] = parent
            moves[found] = move
            found += u64(_takes(zero, move_keys, u64(3 * move), keys, u64(parent)))
    return parents[:found], moves[:found]


@subroutine
def _keys_after(zero: Key, steps: Steps, layer: Layer, parents: Array, moves: Array) -> Array:
    """Return the key that each move makes of its parent's."""
    words = len(zero)
    old_keys, move_keys = rows(layer.keys, words), rows(steps.moves, words)
    keys = np.empty((len(parents), words), u64)
    for edge in range(len(parents)):
        delta = u64(3 * moves[edge]) + DELTA
        for word in range(words):
            keys[edge, word] = old_keys[u64(parents[edge]), word] + move_keys[delta, word]
    return keys


@subroutine
def _vetoed(zero: Key, steps: Steps, all_keys: Array, step: int) -> Array:
    """Return whether some veto of a step drops each key."""
    words = len(zero)
    keys, patterns = rows(all_keys, words), rows(steps.patterns, words)
    is_vetoed = np.zeros(len(keys), np.bool_)
    is_hit = np.empty(len(keys), np.bool_)
    for veto in range(steps.first_veto[step], steps.first_veto[step + 1]):
        first = steps.first_pattern[veto]
        is_hit[:] = True
        for pattern in range(first, steps.first_pattern[veto + 1]):
            _narrow(zero, is_hit, keys, patterns, u64(2 * pattern), pattern == first)
        for row in range(len(keys)):
            is_vetoed[row] |= is_hit[row]
    return is_vetoed


@subroutine
def _gains(keys: Array, forms: Array, n_moves: int) -> Array:
    """Return what each move adds to the logarithm of each state's guess, with a row a move."""
    values = _values_of(forms, keys)
    for square in range(n_moves, len(forms)):
        for move in range(n_moves):
            gain, root = values[move], values[square]
            for row in range(len(keys)):
                gain[row] -= root[row] * root[row]
    return values


@subroutine
def _values_of(forms: Array, keys: Array) -> Array:
    """Return each form's value on each key. Forms go in lanes, and keys a byte at a time."""
    values = np.empty((len(forms), len(keys)), np.float32)
    sums = np.empty((len(keys), FLOAT_LANES), np.float32)
    for first in range(0, len(forms), FLOAT_LANES):
        some = forms[first : first + FLOAT_LANES]
        sum_by_bytes(_table_by_bytes(some), keys.view(np.uint8), sums)
        for lane in range(len(some)):
            for row in range(len(keys)):
                values[first + lane, row] = rows(sums, FLOAT_LANES)[row, lane]
    return values


@subroutine
def _table_by_bytes(forms: Array) -> Array:
    """Return what each value of each byte of a key adds to some forms. Byte 0 has the constants."""
    n_bits = forms.shape[1] - 1
    n_bytes = max(1, (n_bits + 7) // 8)
    table = np.empty((n_bytes, 256, FLOAT_LANES), np.float32)
    table[:, 0] = 0
    table[-1] = 0  # A key may have more bits in this byte than the forms have.
    coefficients = np.zeros(FLOAT_LANES, np.float32)
    for lane in range(len(forms)):
        table[0, 0, lane] = forms[lane, n_bits]
    for bit in range(n_bits):
        for lane in range(len(forms)):
            coefficients[lane] = forms[lane, bit]
        # The values of the byte whose highest bit is this one follow from all the smaller values.
        half = 1 << (bit % 8)
        smaller = rows(table[bit // 8, :half], FLOAT_LANES)
        larger = rows(table[bit // 8, half : 2 * half], FLOAT_LANES)
        for row in range(half):
            for lane in range(FLOAT_LANES):
                larger[row, lane] = smaller[row, lane] + coefficients[lane]
    return table


@inline
def _takes(zero: Key, move_keys: Array, first: u64, keys: Array, row: u64) -> bool:
    """Say whether a move takes a state. The move's keys start at the row ``first``."""
    test, want = read(zero, move_keys, first + TEST), read(zero, move_keys, first + WANT)
    return matches(read(zero, keys, row), test, want)


@subroutine  # If it is pasted in, LLVM does not vectorise its loop.
def _narrow(
    zero: Key, is_hit: Array, keys: Array, patterns: Array, first: u64, must_match: bool
) -> None:
    """Keep as hit only the keys that match a pattern, or only those that do not."""
    test, want = read(zero, patterns, first + TEST), read(zero, patterns, first + WANT)
    for row in range(len(keys)):
        is_hit[row] &= matches(read(zero, keys, u64(row)), test, want) == must_match


@inline
def _copy(zero: Key, keys: Array, source: u64, target: u64) -> None:
    write(keys, target, read(zero, keys, source))


@inline
def _place_of(zero: Key, keys: Array, row: u64, row_by_hash: Array, hash_bits: int) -> u64:
    """Return the place in the hash table that holds a row with the same key, or else is vacant."""
    key = read(zero, keys, row)
    mixed = u64(0)
    for word in range(len(key)):
        mixed = (mixed ^ (mixed >> u64(32)) ^ key[word]) * _MIXER
    place = mixed >> u64(64 - hash_bits)
    while row_by_hash[place] != _VACANT:
        if equal(read(zero, keys, u64(row_by_hash[place])), key):
            break
        place = (place + u64(1)) & u64(len(row_by_hash) - 1)
    return place
