"""The broken-profile DP: sweep the cells in order, and merge packings with the same frontier.

The time is linear in the board's length and exponential only in its width, however many tilings
there are. One sweep serves every question; only the `values` that the states carry differ.
"""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, cast

from tilesat.algorithms.frontier.profile.counting import Counting
from tilesat.algorithms.frontier.profile.halves import Halves, by_symmetry
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.trace import Trace
from tilesat.algorithms.frontier.profile.values import Costs, Residues, Values
from tilesat.cover.exact_cover import Placements
from tilesat.cover.folding import cover_for
from tilesat.cover.gaps import NONE
from tilesat.cover.orders import frontier
from tilesat.cover.sweep_placing import ORDERS, effort, laid_out
from tilesat.errors import Declined
from tilesat.model import (
    Board,
    Count,
    CountByLength,
    Enumerate,
    Instance,
    Optimize,
    Question,
    Sample,
    Series,
    Tiling,
    Untileable,
)
from tilesat.model.symmetry import symmetries
from tilesat.solvers import Run, Setting, Solver
from tilesat.solvers.bases.cover import ANY_COVER
from tilesat.solvers.contract import Counts

_WIDEST_FRONTIER = 1024
_LARGEST_BATCH = 4096
_SMALL_AREA = 300
#: A smaller count is over before its symmetry has been worked out.
_SYMMETRIC_AREA, _SYMMETRIC_EFFORT = 60, 22


class Profile(Solver):
    """It makes its own placements, so that it is an oracle for the others."""

    name = "profile"
    summary = "broken-profile DP, compiled; exponential in the board's width alone"
    questions = frozenset({"solve", "count", "tilings", "sample", "optimize", "series"})
    features = frozenset({"weighted", "maximal", "distinct", "by"})
    honours = ANY_COVER
    defaults: ClassVar = {
        "order": Setting(
            "best",
            "the direction of the sweep; best has the narrowest frontier",
            ORDERS,
            noun="order",
        ),
        "max_states": Setting(0, "decline after so many states in all; 0 is no limit", least=0),
        "symmetry": Setting(
            "auto",
            "fold mirror states and meet in the middle; auto does so in large counts",
            ("auto", "on", "fold", "off"),
        ),
        "save_every": Setting(60.0, "the seconds between two layers of a checkpoint", least=0),
    }
    main_setting = "order"
    shards = True

    def needs_worker(self, instance: Instance, question: Question) -> bool:
        return not isinstance(question, Count) or instance.board.area > _SMALL_AREA

    def count(self, instance: Instance, question: Count, run: Run) -> Counts:
        if run.scheduler:
            raise Declined("it keeps to one machine; dlx and bitboard take a scheduler")
        plan = self._symmetric(instance, question, run) or self._compile(instance, question, run)[1]
        program = plan.near if isinstance(plan, Halves) else plan
        mod = question.mod and question.mod * (2 if isinstance(plan, Halves) else 1)
        values = Values(program)
        if question.weighted:
            origins = program.cover.origin.tolist()
            weights = [1 if j == NONE else program.source.weight_of([j]) for j in origins]
            values = Residues(program, weights, mod)
        elif mod and mod < 2**63:
            values = Residues(program, None, mod)
        counting = Counting(plan, values, run, self._budget, self.settings["save_every"])
        if question.by is None:
            return counting.total()
        last = counting.last(program)
        return {
            last.key(at) // program.mark: values.read(row) for at, row in enumerate(last.values)
        }

    def _symmetric(self, instance: Instance, question: Count, run: Run) -> Halves | Program | None:
        """Plan a plain count on a symmetric board: by that symmetry, where it pays."""
        wish, free = self.settings["symmetry"], all(p.unlimited for p in instance.pieces)
        small = wish == "auto" and instance.board.area < _SYMMETRIC_AREA
        if wish == "off" or small or question.features or instance.demands or not free:
            return None
        with run.encoding():
            if len(symmetries(instance)) == 1:
                return None
            widths = frontier(cover := laid_out(instance, self.settings["order"], straight=True))
            if widths.max(initial=0) >= 64:
                return None
            if wish == "auto" and effort(widths) < _SYMMETRIC_EFFORT:
                program = Program(cover)  # So narrow a board is laid out alike without symmetry.
                run.record(peak_frontier_bits=program.width)
                return program
            run.record(peak_frontier_bits=int(widths.max(initial=0)))
            return by_symmetry(cover, meeting=wish != "fold")

    @property
    def _budget(self) -> float:
        return float(self.settings["max_states"] or math.inf)

    def series(self, instance: Instance, question: CountByLength, run: Run) -> Series:
        """Sweep each length afresh. That gives the terms alone, but under rules too."""
        board, counts = instance.board, []
        if len(instance.placed) or instance.demands & {"among", "custom"}:
            raise Declined("placed pieces and rules on placements belong to one length alone")
        for length in range(question.step, board.size[-1] + 1, question.step):
            start = replace(instance, board=Board.from_grid(board.grid[..., :length], board.wrap))
            counts.append(cast(int, self.count(start, Count(weighted=question.weighted), run)))
        return Series(tuple(counts), None)

    def tilings(self, instance: Instance, question: Enumerate, run: Run) -> Iterator[Tiling]:
        cover, trace = self._trace(instance, question, run)
        total = trace.result or 0
        numbers = range(total if question.limit is None else min(total, question.limit))
        return _unranked(cover, trace, iter(numbers))

    def sample(self, instance: Instance, question: Sample, run: Run) -> Iterator[Tiling]:
        cover, trace = self._trace(instance, question, run)
        source, total = random.Random(str(question.seed)), trace.result or 0
        numbers = (source.randrange(total) for _ in range(question.n if total else 0))
        return _unranked(cover, trace, numbers)

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        """Sweep with a rising cap on the waste: a tight cap leaves very few states."""
        cover, program = self._compile(instance, question, run)
        costs = Costs(program, [question.cost(piece) for piece in instance.pieces])
        sweep = self._sweep(program, costs, run)
        target, stride, previous = costs.cost(0), 1, 0
        while True:
            run.bounded(target - stride + 1)
            costs.cap = min(costs.waste(target), costs.most)
            before, trace = sweep.states, Trace(sweep)
            if trace.result is not None:
                return cover.tiling(trace.packings([trace.result])[0])
            if costs.cap == costs.most:
                return self.exhausted()
            # Lengthen the stride unless the work is growing fast enough to pay for the repeats.
            work = sweep.states - before
            stride = 1 if work > max(2 * previous, 10_000) else 2 * stride
            target, previous = target + stride, work

    def _compile(
        self, instance: Instance, question: Question, run: Run
    ) -> tuple[Placements, Program]:
        with run.encoding():
            cover = laid_out(instance, self.settings["order"])
            asked = cover_for(cover, question)
            if (width := frontier(asked).max(initial=0)) > _WIDEST_FRONTIER:
                raise Declined(f"the frontier is {width} cells wide, far too wide to sweep")
            program = Program(asked)
        run.record(peak_frontier_bits=program.width)
        return cover, program

    def _sweep(self, program: Program, values: Values, run: Run) -> Sweep:
        return Sweep(program, values, run, self._budget)

    def _trace(self, instance: Instance, question: Question, run: Run) -> tuple[Placements, Trace]:
        cover, program = self._compile(instance, question, run)
        sweep = self._sweep(program, Values(program), run)
        trace = Trace(sweep)
        sweep.budget = math.inf
        return cover, trace


def _unranked(cover: Placements, trace: Trace, numbers: Iterator[int]) -> Iterator[Tiling]:
    """Yield the tilings with these numbers, in batches that share one walk back."""
    size = 64
    while batch := list(itertools.islice(numbers, size)):
        yield from map(cover.tiling, trace.packings(batch))
        size = min(8 * size, _LARGEST_BATCH)


SOLVER = Profile
