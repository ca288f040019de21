"""Proofs from boundary words, by letting the two letters permute a few states.

`checking.words` explains the words. Let a and b be permutations with a^m = b^n = 1, where m and n
are the lengths of the bars. The move of an edge is its letter, unless a bar lies across it. Then it
is the word of the way round that bar. So the moves round every cell cancel.

A word that does not cancel moves some state under some such permutations, and a few random tries
find them. If just one curve's word moves a state, that state cannot be carried round the curve. If
two do, and only one of them leaves some state alone, then carry that state from there to the other.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tilesat.model import Array
from tilesat.model.bars import Bars
from tilesat.proving.draft import Draft
from tilesat.proving.lattice import RIGHT, TOP, Lattice, Trees
from tilesat.proving.remainder import Region
from tilesat.proving.transport import Move, Moves, Transport, check_size

#: For each number of states up to this, so many pairs of permutations are tried.
_MOST_STATES = 40
_TRIES = 100


class _Clash(NamedTuple):
    """A state that cannot be carried from the start of one curve round another, or the same one."""

    start_curve: int
    state: int
    root_curve: int


def claim_by_words(draft: Draft, region: Region, bars: Bars) -> bool:
    """Claim the empty clause by a region's boundary words, or say that no way was found."""
    lattice = Lattice.of(region.cells)
    for a, b in _permutations(bars):
        clash = _clash(lattice, a, b)
        if clash is None:
            continue
        moves = _moves(lattice, region, a, b)
        check_size(len(moves.plain) + sum(map(len, moves.crossed)), len(a))
        trees = Trees.of(lattice, clash.start_curve, clash.root_curve)
        transport = Transport(draft, lattice, moves, region.covering)
        transport.define_states(trees, clash.state)
        transport.claim_links(trees)
        if clash.root_curve != clash.start_curve:
            transport.claim_no_state_returns(trees, clash.root_curve)
        return True
    return False


def _permutations(bars: Bars) -> Iterator[tuple[Array, Array]]:
    """Yield random pairs of permutations with a^m = b^n = 1, on ever more states."""
    random = np.random.default_rng(0)

    def of_order(order: int, n_states: int) -> Array:
        most_cycles = n_states // order
        n_cycles = random.integers((most_cycles + 1) // 2, most_cycles + 1)
        cycles = random.permutation(n_states)[: n_cycles * order].reshape(n_cycles, order)
        permutation = np.arange(n_states)
        permutation[cycles] = np.roll(cycles, 1, axis=1)
        return permutation

    sizes = range(max(bars.across, bars.down), _MOST_STATES + 1)
    for n_states, _ in itertools.product(sizes, range(_TRIES)):
        yield of_order(bars.across, n_states), of_order(bars.down, n_states)


def _clash(lattice: Lattice, a: Array, b: Array) -> _Clash | None:
    """Return the clash that two permutations show, if any."""
    letters = _letters(a, b)
    states = np.arange(len(a))
    is_moved = {}  # For each curve whose word moves any state: which it moves.
    for curve in lattice.curves:
        images = states
        for dart in lattice.cycles[curve]:
            images = letters[_heading(lattice, dart)][images]
        if (images != states).any():
            is_moved[curve] = images != states
    if len(is_moved) == 1:
        [(curve, moved)] = is_moved.items()
        return _Clash(curve, int(moved.argmax()), curve)
    if len(is_moved) == 2:
        for start, root in itertools.permutations(is_moved):
            if is_moved[root].all() and not is_moved[start].all():
                return _Clash(start, int(is_moved[start].argmin()), root)
    return None


def _letters(a: Array, b: Array) -> list[Array]:
    """Return the move along each side of a cell, in clockwise order."""
    return [a, b, np.argsort(a), np.argsort(b)]


def _heading(lattice: Lattice, dart: int) -> int:
    """Return the side of a cell that runs the same way as a dart."""
    if dart < 4 * lattice.n_cells:
        return dart % 4
    return int(lattice.twin[dart] + 2) % 4


def _moves(lattice: Lattice, region: Region, a: Array, b: Array) -> Moves:
    letters = [letter.tolist() for letter in _letters(a, b)]
    plain = [letters[_heading(lattice, dart)] for dart in range(len(lattice.twin))]
    crossed: list[dict[int, Move]] = [{} for _ in plain]
    for variable, cells in region.placements.items():
        is_horizontal = region.cells[cells[0], 0] == region.cells[cells[1], 0]
        if is_horizontal:
            along, move = a, b
            inner_edges = [4 * cell + RIGHT for cell in cells[:-1]]
        else:
            along, move = b, a
            inner_edges = [4 * cell + TOP for cell in cells[1:]]
        back = np.argsort(along)
        for dart in inner_edges:
            # Go one step back along the bar, cross as at the edge before, and come forward again.
            move = along[move[back]]
            crossed[dart][variable] = move.tolist()
            crossed[lattice.twin[dart]][variable] = np.argsort(move).tolist()
    return Moves(plain, crossed)
