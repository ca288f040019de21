"""Which keys lead to which at a step. It is the same in every second row of an open board."""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.plug.chessboard import Chessboard
from tilesat.algorithms.frontier.plug.frontier import PART, Frontier, Move, Visit
from tilesat.algorithms.frontier.plug.links import Family, Operation
from tilesat.model.arrays import Array

#: Beyond so many keys, the additions take far longer than the wiring, which is then not kept.
_MOST_KEPT_KEYS = 100_000
#: The case of an arc that needs no table. As an index, it is the place after all the cases.
_NO_CASE = -1


class Case(NamedTuple):
    """The arcs that share a table: one operation, at one place, on the patterns of one family."""

    operation: Operation
    family: Family
    left: int
    #: The index of one of their keys before the step, from which the table's size is read.
    example: int


class Wiring(NamedTuple):
    """The sorted keys after a step, and the *arcs* that lead to them, sorted by target.

    An arc is one move applied to one key.
    """

    keys: Array
    #: By key: its family, as plugs * ``PART`` + ends.
    families: Array
    #: By arc: the number of its key before the step, and of its key after it.
    source: Array
    target: Array
    #: By arc: whether it is the first into its target.
    is_first: Array
    #: By arc: its place in ``cases``, or -1 if it needs no table.
    case: Array
    cases: list[Case]


class Wirings:
    """Wires the steps of a sweep in turn, and remembers the last two rows or so."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._chessboard = Chessboard(frontier)
        #: Wirings by all that they depend on, from the least recently used to the most.
        self._kept: dict[object, Wiring] = {}

    def next(self, step: Visit, keys: Array) -> Wiring:
        """Return the wiring of the next step."""
        self._chessboard.advance(step)
        if len(keys) > _MOST_KEPT_KEYS:
            return self._wired(step, keys)
        situation = self._frontier.kind_of(step), self._chessboard.state, keys.tobytes()
        wiring = self._kept.pop(situation, None)
        if wiring is None:
            wiring = self._wired(step, keys)
        self._kept[situation] = wiring
        if len(self._kept) > 2 * self._frontier.width + 2:
            oldest = next(iter(self._kept))
            del self._kept[oldest]
        return wiring

    def _wired(self, step: Visit, keys: Array) -> Wiring:
        families = self._families(keys)
        cases: list[Case] = []
        no_arcs = np.zeros(0, np.int64)
        arcs_by_move = [(no_arcs, no_arcs, no_arcs)]
        for move in self._frontier.moves(step, keys):
            arcs_by_move.append((move.rows, move.targets, self._add_cases(move, families, cases)))
        source, target_key, case = map(np.concatenate, zip(*arcs_by_move, strict=True))
        allowed = np.flatnonzero(self._chessboard.allows(target_key))
        order = allowed[np.argsort(target_key[allowed], kind="stable")]
        is_first = np.diff(target_key[order], prepend=-1) != 0
        new_keys = target_key[order[is_first]]
        return Wiring(
            keys=new_keys,
            families=self._families(new_keys),
            source=source[order],
            target=np.cumsum(is_first) - 1,
            is_first=is_first,
            case=case[order],
            cases=cases,
        )

    def _families(self, keys: Array) -> Array:
        plugs, ends = self._frontier.family(keys)
        return np.asarray(plugs * PART + ends)

    def _add_cases(self, move: Move, families: Array, cases: list[Case]) -> Array:
        """Append the cases of a move, and return that of each of its rows."""
        if move.operation is None:
            return np.full(len(move.rows), _NO_CASE)
        # A case is coded as one number: its family, and the plugs to the left as the last digit.
        base = self._frontier.width + 1
        codes = families[move.rows] * base + move.left
        examples = np.full(base * PART * base, -1)
        examples[codes] = move.rows
        occurs = examples >= 0
        case_by_code = len(cases) + np.cumsum(occurs) - 1
        for code in np.flatnonzero(occurs).tolist():
            family, left = divmod(code, base)
            cases.append(Case(move.operation, divmod(family, PART), left, int(examples[code])))
        return np.asarray(case_by_code[codes])
