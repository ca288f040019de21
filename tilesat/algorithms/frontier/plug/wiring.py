"""Which keys lead to which at a step. It is the same in every second row of an open board."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.plug.frontier import PART, Chessboard, Frontier, Move, Visit
from tilesat.algorithms.frontier.plug.links import Family, Operation
from tilesat.model.arrays import Array

#: Beyond so many keys, the additions take far longer than the wiring, which is then not kept.
_MOST_KEPT_KEYS = 100_000


class Case(NamedTuple):
    """The arcs that share a table: one operation, at one place, on the patterns of one family."""

    operation: Operation
    family: Family
    left: int
    #: The number of one of their keys.
    example: int


class Wiring(NamedTuple):
    """Arc ``i`` leads from key number ``rows[i]`` to ``keys[block[i]]``, and may be its ``first``.

    Its table is that of ``cases[case[i]]``; -1 says that it needs none.
    """

    keys: Array
    families: Array
    rows: Array
    block: Array
    first: Array
    case: Array
    cases: list[Case]


class Wirings:
    """Wires the steps of a sweep in turn, and remembers the last two rows or so."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._chessboard = frontier, Chessboard(frontier)
        self._kept: dict[object, Wiring] = {}

    def next(self, step: Visit, keys: Array) -> Wiring:
        """Return the wiring of the next step."""
        self._chessboard.advance(step)
        if len(keys) > _MOST_KEPT_KEYS:
            return self._wired(step, keys)
        name = self._frontier.kind_of(step), self._chessboard.state, keys.tobytes()
        self._kept[name] = wiring = self._kept.pop(name, None) or self._wired(step, keys)
        if len(self._kept) > 2 * self._frontier.width + 2:
            del self._kept[next(iter(self._kept))]
        return wiring

    def _wired(self, step: Visit, keys: Array) -> Wiring:
        plugs, ends = self._frontier.family(keys)
        families, nothing = plugs * PART + ends, np.zeros(0, np.int64)
        parts, cases = [(nothing, nothing, nothing)], list[Case]()
        for move in self._frontier.moves(step, keys):
            parts.append((move.rows, move.targets, self._sorted_out(move, families, cases)))
        rows, targets, case = map(np.concatenate, zip(*parts, strict=True))
        order = np.flatnonzero(self._chessboard.allows(targets))
        order = order[np.argsort(targets[order], kind="stable")]
        first = np.diff(targets[order], prepend=-1) != 0
        plugs, ends = self._frontier.family(new := targets[order[first]])
        block = np.cumsum(first) - 1
        return Wiring(new, plugs * PART + ends, rows[order], block, first, case[order], cases)

    def _sorted_out(self, move: Move, families: Array, cases: list[Case]) -> Array:
        """Append the cases of a move, and return that of each of its rows."""
        if move.operation is None:
            return np.full(len(move.rows), -1)
        span = self._frontier.width + 1
        codes, examples = families[move.rows] * span + move.left, np.full(span * PART * span, -1)
        examples[codes] = move.rows
        numbers = np.cumsum(examples >= 0) + len(cases) - 1
        for code in np.flatnonzero(examples >= 0).tolist():
            family, left = divmod(code, span)
            cases.append(Case(move.operation, divmod(family, PART), left, int(examples[code])))
        return np.asarray(numbers[codes])
