"""A program's moves as the kernel takes them: in passes of three."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.profile.layer import WORD
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import Move, Veto
from tilesat.model.arrays import Array

#: Takes every state as it is.
_CARRY_OVER = Move(0, 0, 0)


class Passes(NamedTuple):
    """Step ``s`` is the passes ``first[s]`` to ``first[s + 1]``, of which ``used`` moves count.

    In each pass but a step's first, move 0 carries over what the pass before it made.
    """

    first: Array
    used: Array
    moves: Array
    options: Array

    @classmethod
    def of(cls, program: Program) -> Passes:
        """Return the passes of a program."""
        first, used, moves = [0], [], []
        for step in program.steps:
            group, rest = step.moves[:3], step.moves[3:]
            used.append(len(group))
            moves += group + [_CARRY_OVER] * (3 - len(group))
            for at in range(0, len(rest), 2):
                used.append(1 + len(pair := rest[at : at + 2]))
                moves += [_CARRY_OVER, *pair, _CARRY_OVER][:3]
            first.append(len(used))
        if program.words == 1:
            table = np.fromiter(itertools.chain.from_iterable(moves), np.int64).reshape(-1, 4)
            packed, options = table[:, :3].astype(np.uint64), table[:, 3].copy()
        else:
            changes = [((0, m.test), (0, m.want), (m.want, m.want + m.delta)) for m in moves]
            packed = _in_words([change for each in changes for change in each], program.words)
            options = np.array([move.option for move in moves])
        packed = packed.reshape(-1, 9 * program.words)
        return cls(np.array(first), np.array(used, np.int64), packed, options.reshape(-1, 3))


def patterns_of(vetoes: Sequence[Veto], words: int) -> tuple[Array, Array]:
    """Return the ``patterns`` and ``ends`` that `prune` takes."""
    patterns = [
        pattern
        for veto in vetoes
        for pattern in ((veto.test, veto.want), *((mask, 0) for mask in veto.blocked))
    ]
    ends = np.cumsum([1 + len(veto.blocked) for veto in vetoes], dtype=np.int64)
    return _in_words([(0, key) for pattern in patterns for key in pattern], words), ends


def _in_words(changes: Sequence[tuple[int, int]], words: int) -> Array:
    """Return what must be added to each word, with no carries, to get from one key to another."""
    shifts = range(0, 64 * words, 64)
    return np.array(
        [(new >> s) - (old >> s) & WORD for old, new in changes for s in shifts], np.uint64
    )
