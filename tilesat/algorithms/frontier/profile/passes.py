"""A program's moves as the kernel takes them: in passes of three."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.profile.layer import WORD_MAX
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import KEEP, Move, Veto
from tilesat.model.arrays import Array


class Passes(NamedTuple):
    """A *pass* is one call of `merge`. Step ``s`` is the passes ``first[s]`` to ``first[s + 1]``.

    Each pass has three moves, of which ``used`` are real and the rest padding. Its row of ``moves``
    has the words of their tests, wants and deltas, and its row of ``options`` their options.

    In each pass but a step's first, move 0 carries over what the pass before it made.
    """

    first: Array
    used: Array
    moves: Array
    options: Array

    @classmethod
    def of(cls, program: Program) -> Passes:
        """Return the passes of a program."""
        first = [0]
        used = []
        moves: list[Move] = []
        for step in program.steps:
            for group in _in_passes(step.moves):
                used.append(len(group))
                moves += group
                moves += [KEEP] * (3 - len(group))
            first.append(len(used))
        keys, options = _as_arrays(moves, program.words)
        return cls(
            first=np.array(first),
            used=np.array(used, np.int64),
            moves=keys.reshape(-1, 9 * program.words),
            options=options.reshape(-1, 3),
        )


def _in_passes(moves: list[Move]) -> list[list[Move]]:
    """Return the moves of each pass of a step: three at first, and then two more at a time."""
    later = [[KEEP, *moves[at : at + 2]] for at in range(3, len(moves), 2)]
    return [moves[:3], *later]


def _as_arrays(moves: list[Move], words: int) -> tuple[Array, Array]:
    """Return the words of each move's test, want and delta; and each move's option."""
    if words == 1:
        table = np.fromiter(itertools.chain.from_iterable(moves), np.int64).reshape(-1, 4)
        return table[:, :3].astype(np.uint64), table[:, 3].copy()
    return keys_of(moves, words), np.array([move.option for move in moves])


def keys_of(moves: Sequence[Move], words: int) -> Array:
    """Return the words of each move's test, want and delta."""
    # A kernel adds a delta word by word, with no carries, so a negative delta cannot just be cut
    # into words. It is written as the change from ``want``, and the other two as changes from 0.
    changes = []
    for test, want, delta, _ in moves:
        changes += [(0, test), (0, want), (want, want + delta)]
    return _in_words(changes, words)


def patterns_of(vetoes: Sequence[Veto], words: int) -> tuple[Array, Array]:
    """Return the ``patterns`` and ``ends`` that `prune` takes."""
    keys = []  # The test and the want of each pattern in turn.
    for veto in vetoes:
        keys += [veto.test, veto.want]
        for mask in veto.blocked:
            keys += [mask, 0]
    ends = np.cumsum([1 + len(veto.blocked) for veto in vetoes], dtype=np.int64)
    return _in_words([(0, key) for key in keys], words), ends


def _in_words(changes: Sequence[tuple[int, int]], words: int) -> Array:
    """Return what must be added to each word, with no carries, to get from one key to another."""
    shifts = range(0, 64 * words, 64)
    differences = [
        ((new >> shift) - (old >> shift)) & WORD_MAX for old, new in changes for shift in shifts
    ]
    return np.array(differences, np.uint64)
