"""Count the tilings of a long strip without building it.

A column is *plain* unless it has *marks*, which are holes and optional cells. Marked columns are
crossed one by one, and each run of plain columns between them at once, by a power of the transfer
matrix, in time that grows with the logarithm of the run's length. If the long axis is wrapped, a
tiling is a walk that comes back to its first state, so the count is the trace of a matrix product.
"""

import math
from collections.abc import Iterator, Mapping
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

#: A run this short is crossed column by column, since building a `Circuit` would take longer.
_SHORT_RUN = 3
#: A wrapped strip multiplies dense matrices, which may have at most so many rows.
_MOST_RING_STATES = 1024


class StripSolver(Solver):
    """Counts the tilings of a narrow board of any length, by a transfer matrix."""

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
            # On a ring this short, placements that begin in different columns may cover the same
            # cells, as two dominoes do on a ring of 2. The transfer matrix would count both.
            too_short = 2 * _reach(instance, axis)
            if board.size[axis] <= too_short:
                return f"a wrapped strip must be over {too_short} long for these pieces"
        return None

    def wants_presolve(self, instance: Instance, question: Question[Any]) -> bool:
        return False

    def series(self, instance: Instance, question: CountByLength, run: Run) -> Series:
        """Return the counts for each length along the last axis."""
        terms = instance.board.size[-1] // question.step
        machine = repeating(instance, weighted=question.weighted)
        counts, recurrence = machine.series(
            terms, question.step, run, with_recurrence=question.recurrence
        )
        return Series(counts, recurrence)

    def count(self, instance: Instance, question: Count, run: Run) -> int:
        board = instance.board
        if not board.area:
            return 1
        if question.mod == 1 or _coverable_area(instance) < board.required_area:
            return 0
        axis = long_axis(board)
        columns = Columns(instance, axis, weighted=question.weighted)
        if axis in board.wrap:
            return _count_ring(columns, board.size[axis], question.mod, run)
        return _count_line(columns, board.size[axis], question.mod, run)


def _reach(instance: Instance, axis: int) -> int:
    """Return the most columns by which a piece can stick out beyond its first."""
    ndim = instance.board.ndim
    shapes = [shape for piece in instance.pieces for shape in piece.orientations(ndim)]
    return max((cell[axis] for shape in shapes for cell in shape), default=0)


def _coverable_area(instance: Instance) -> int:
    """Return a bound on the area of a packing: it is a multiple of what divides every piece's."""
    unit = math.gcd(*(piece.area for piece in instance.pieces))
    if unit == 0:  # There are no pieces.
        return 0
    return instance.board.area // unit * unit


def _runs(columns: Columns, length: int) -> Iterator[tuple[int, Mapping[int, int]]]:
    """Yield the length of each run of plain columns, with the marks of the column after it.

    The last run has no column after it, and so no marks.
    """
    done = 0
    for column, marks in columns.marks().items():
        yield column - done, marks
        done = column + 1
    yield length - done, {}


def _count_line(columns: Columns, length: int, mod: int | None, run: Run) -> int:
    """Count the tilings of a strip that has two ends."""
    counts: Counts = {0: 1}  # The ways to reach each state. State 0 has nothing sticking out.
    powers: Powers | None = None
    *inner_runs, (last_length, _) = _runs(columns, length)
    for done, (run_length, marks) in enumerate(inner_runs):
        run.progress("crossing the columns with holes", done / len(inner_runs))
        if run_length <= _SHORT_RUN:
            for _ in range(run_length):
                counts = cross(columns.plain, counts, mod)
        else:
            # A circuit serves until a run begins with a state that it has not met.
            met = powers.circuit.met if powers else frozenset()
            if powers is None or not met.issuperset(counts):
                powers = Powers(Circuit(columns.plain, met.union(counts), mod), run)
            vector = powers.advance(powers.circuit.vector(counts), run_length)
            counts = powers.circuit.counts(vector)
        counts = cross(columns.stages(marks), counts, mod)
    if last_length == 0:
        return counts.get(0, 0)
    return Machine(counts, columns.plain, is_empty).count(last_length, mod, run)


def _count_ring(columns: Columns, length: int, mod: int | None, run: Run) -> int:
    """Count the tilings of a strip whose ends are glued."""
    # Any packing may stick out over the seam, even one that no tiling of a plain strip begins with.
    # A column of optional cells allows every packing, so it reaches all those states.
    anything = columns.stages(dict.fromkeys(range(columns.width), OPTIONAL))
    states = list(explore(anything, [0])[0])
    if len(states) > _MOST_RING_STATES:
        raise Declined(
            f"a column has {len(states):,} states; a wrapped strip takes {_MOST_RING_STATES:,}"
        )
    context = None if mod is None else fmpz_mod_ctx(mod)
    no_marks: frozenset[tuple[int, int]] = frozenset()

    @cache
    def column_matrix(marks: frozenset[tuple[int, int]]) -> Any:
        """Return the ways across one column, from each state to each."""
        stages = columns.stages(dict(marks))
        rows = []
        for before in states:
            ways = cross(stages, {before: 1}, mod)
            rows.append([ways.get(after, 0) for after in states])
        return fmpz_mat(rows) if context is None else fmpz_mod_mat(rows, context)

    @cache
    def squared(times: int) -> Any:
        """Return the matrix of ``2**times`` plain columns."""
        if times == 0:
            return column_matrix(no_marks)
        half = squared(times - 1)
        result = half * half
        run.progress("squaring the matrix", times / length.bit_length())
        if mod is None:
            bits = max(entry.bit_length() for entry in result.entries())
            check_growth(bits, 1 << times, length, len(states) ** 2)
        return result

    product = column_matrix(no_marks) ** 0  # The identity.
    for run_length, marks in _runs(columns, length):
        # Multiply by the power of two for each set bit of the run's length.
        for times in reversed(range(run_length.bit_length())):
            if (run_length >> times) & 1:
                product *= squared(times)
        if marks:
            product *= column_matrix(frozenset(marks.items()))
    return sum(int(product[i, i]) for i in range(len(states)))


SOLVER = StripSolver
