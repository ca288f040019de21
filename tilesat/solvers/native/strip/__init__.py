"""Count the tilings of a long strip without building it.

Columns with holes or optional cells are crossed one by one, and each run of plain columns between
them at once, in time that grows with the logarithm of its length. If the long axis is wrapped, a
tiling is a walk that comes back to its first state, so the count is the trace of a matrix product.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from flint import fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat

from tilesat.algorithms.frontier.transfer.circuit import Circuit, Counts, cross, explore
from tilesat.algorithms.frontier.transfer.machine import Machine
from tilesat.algorithms.frontier.transfer.powers import Powers, check_growth
from tilesat.errors import Declined
from tilesat.model import OPTIONAL, Count, CountByLength, Instance, Question, Series
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver
from tilesat.solvers.native.strip.columns import Columns, is_empty, long_axis, repeating, unfit

#: A run this short is not worth wiring a circuit for.
_SHORT_RUN = 3
_MOST_RING_STATES = 1024


class StripSolver(Solver):
    """The transfer-matrix method."""

    name = "strip"
    summary = "transfer matrix: counts narrow boards of any length, such as 5 x 10^18"
    questions = frozenset({"count", "series"})
    features = frozenset({"weighted"})

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if isinstance(question, CountByLength):
            return None
        board = instance.board
        axis = long_axis(board)
        if reason := unfit(instance, axis):
            return reason
        if axis in board.wrap and board.area:
            shapes = [s for piece in instance.pieces for s in piece.orientations(board.ndim)]
            reach = max((cell[axis] for shape in shapes for cell in shape), default=0)
            if board.size[axis] <= 2 * reach:
                return f"a wrapped strip must be over {2 * reach} long for these pieces"
        return None

    def wants_presolve(self, instance: Instance, question: Question[Any]) -> bool:
        return False

    def series(self, instance: Instance, question: CountByLength, run: Run) -> Series:
        """Return the counts for each length along the last axis."""
        terms, machine = (
            instance.board.size[-1] // question.step,
            repeating(instance, question.weighted),
        )
        return Series(
            *machine.series(terms, question.step, run, with_recurrence=question.recurrence)
        )

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        board = instance.board
        if not board.area:
            return 1
        unit = math.gcd(*(piece.area for piece in instance.pieces)) or board.area + 1
        if question.mod == 1 or board.area // unit * unit < board.required_area:
            return 0
        axis = long_axis(board)
        columns = Columns(instance, axis, question.weighted)
        method = _ring if axis in board.wrap else _line
        return method(columns, board.size[axis], question.mod, run)


def _runs(columns: Columns, length: int) -> Iterator[tuple[int, Mapping[int, int]]]:
    """Yield the length of each plain run, with the marks of the column after it: last, none."""
    done = 0
    for column, marks in columns.marks().items():
        yield column - done, marks
        done = column + 1
    yield length - done, {}


def _line(columns: Columns, length: int, mod: int | None, run: Run) -> int:
    counts: Counts = {0: 1}
    powers: Powers | None = None
    *runs, (last, _) = _runs(columns, length)
    for done, (plain, marks) in enumerate(runs):
        run.progress("crossing the columns with holes", done / len(runs))
        if plain <= _SHORT_RUN:
            for _ in range(plain):
                counts = cross(columns.plain, counts, mod)
        else:
            met = powers.circuit.met if powers else frozenset()
            if powers is None or not met.issuperset(counts):
                powers = Powers(Circuit(columns.plain, met.union(counts), mod), run)
            counts = powers.circuit.counts(powers.advance(powers.circuit.vector(counts), plain))
        counts = cross(columns.stages(marks), counts, mod)
    if not last:
        return counts.get(0, 0)
    return Machine(counts, columns.plain, is_empty).count(last, mod, run)


def _ring(columns: Columns, length: int, mod: int | None, run: Run) -> int:
    # Any packing may stick out over the seam, even one that no tiling of a plain strip begins with.
    anything = columns.stages(dict.fromkeys(range(columns.width), OPTIONAL))
    states = list(explore(anything, [0])[0])
    if len(states) > _MOST_RING_STATES:
        raise Declined(
            f"a column has {len(states):,} states; a wrapped strip takes {_MOST_RING_STATES:,}"
        )
    ring: Callable[[Any], Any] = fmpz_mat
    if mod is not None:
        context = fmpz_mod_ctx(mod)
        ring = lambda rows: fmpz_mod_mat(rows, context)  # noqa: E731

    @cache
    def matrix(marks: frozenset[tuple[int, int]]) -> Any:
        stages = columns.stages(dict(marks))
        rows = (cross(stages, {state: 1}, mod) for state in states)
        return ring([[row.get(state, 0) for state in states] for row in rows])

    @cache
    def square(times: int) -> Any:
        if not times:
            return matrix(frozenset())
        result = square(times - 1) * square(times - 1)
        run.progress("squaring the matrix", times / length.bit_length())
        if mod is None:
            bits = max(entry.bit_length() for entry in result.entries())
            check_growth(bits, 1 << times, length, len(states) ** 2)
        return result

    product = matrix(frozenset()) ** 0
    for plain, marks in _runs(columns, length):
        for times in reversed(range(plain.bit_length())):
            if plain >> times & 1:
                product *= square(times)
        if marks:
            product *= matrix(frozenset(marks.items()))
    return sum(int(product[i, i]) for i in range(len(states)))


SOLVER = StripSolver
