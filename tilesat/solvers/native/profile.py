"""The broken-profile DP: sweep the cells in order, and merge packings with the same frontier.

The time is linear in the board's length and exponential only in its width, however many tilings
there are. One sweep serves every question; only the `values` that the states carry differ.
"""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, cast

from tilesat.algorithms.frontier.profile.counting import Counting
from tilesat.algorithms.frontier.profile.halves import Halves, by_symmetry
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.trace import Trace
from tilesat.algorithms.frontier.profile.values import Costs, Values, values_to_count
from tilesat.cover.asking import Decodable, cover_for
from tilesat.cover.layout import with_pieces_and_order
from tilesat.cover.named_cover import Problem
from tilesat.cover.orders import frontier
from tilesat.cover.placements import Placements
from tilesat.cover.sweep_placing import (
    ORDERS,
    check_can_sweep,
    effort,
    forwards_or_backwards,
    laid_out,
)
from tilesat.errors import Declined
from tilesat.model import (
    Backbone,
    Board,
    Count,
    CountByLength,
    Counts,
    Enumerate,
    FindBackbone,
    FindMarginals,
    Instance,
    Marginals,
    Optimize,
    Question,
    Sample,
    Series,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.model.symmetry_group import symmetries
from tilesat.runtime import clock
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver

if TYPE_CHECKING:
    from tilesat.algorithms.frontier.thinned.history import History

#: Tilings are found by walking a sweep's trace back from its end, a batch at a time. This is the
#: size of the first batch. Later batches grow.
_FIRST_BATCH = 64
#: The most tilings that one walk back finds.
_LARGEST_BATCH = 4096
#: A count on a board of no more cells needs no worker.
_SMALL_AREA = 300
#: A smaller count is over before its symmetry has been worked out.
_SYMMETRIC_AREA = 60
#: Below this `effort`, symmetry does not pay.
_SYMMETRIC_EFFORT = 22
#: Folding mirror states and meeting in the middle both need a state to fit in one machine word.
_WORD_BITS = 64


class Profile(CoverSolver):
    """Counts, lists, samples and optimises on narrow boards, by a sweep.

    It makes its own placements, so that it is an oracle for the others.
    """

    name = "profile"
    summary = "broken-profile DP, compiled; exponential in the board's width alone"
    questions = CoverSolver.questions | {"sample", "optimize", "series", "marginals", "backbone"}
    features = frozenset({"weighted", "maximal", "distinct", "by"})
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
    splits = frozenset({"count"})

    def needs_worker(self, problem: Problem, question: Question[Any]) -> bool:
        is_small = isinstance(problem, Instance) and problem.board.area <= _SMALL_AREA
        return not (is_small and isinstance(question, Count))

    def count(self, instance: Problem, question: Count, run: Run) -> Counts:
        if run.executor.is_remote:
            raise Declined("it keeps to one machine; dlx and bitboard take a scheduler")
        plan = None
        if isinstance(instance, Instance) and self._may_use_symmetry(instance, question):
            plan = self._symmetric_plan(instance, run)
        if plan is None:
            _, plan = self._compile(instance, question, run)
        program = plan.near if isinstance(plan, Halves) else plan
        modulus = question.mod
        if modulus and isinstance(plan, Halves):  # Joining the halves gives twice the count.
            modulus *= 2
        values = values_to_count(program, modulus, weighted=question.weighted)
        counting = Counting(plan, values, run, self._budget)
        if question.by is not None:
            last = counting.last(program)
            by_copies = {}
            for state, value in enumerate(last.values):
                # The number of copies is the top field of a state's key, in units of ``mark``.
                copies = last.key(state) // program.mark
                by_copies[copies] = values.read(value)
            return by_copies
        checkpoint = run.executor.checkpoint
        if checkpoint is None:
            return counting.total()
        interval = self.settings["save_every"]
        return checkpoint.count_once(counting.fingerprint(), interval, counting.total)

    def _may_use_symmetry(self, instance: Instance, question: Count) -> bool:
        wish = self.settings["symmetry"]
        if wish == "off" or (wish == "auto" and instance.board.area < _SYMMETRIC_AREA):
            return False
        is_plain_count = not question.features and not instance.rules
        return is_plain_count and all(piece.unlimited for piece in instance.pieces)

    def _symmetric_plan(self, instance: Instance, run: Run) -> Halves | Program | None:
        """Return the sweep for a plain count, by the board's symmetry where that pays.

        ``None`` means that there is no symmetry to use, and that the usual sweep must be compiled.
        """
        wish = self.settings["symmetry"]
        with run.encoding():
            if len(symmetries(instance)) == 1:
                return None
            cover = laid_out(instance, self.settings["order"], straight=True)
            widths = frontier(cover)
            widest = int(widths.max(initial=0))
            if widest >= _WORD_BITS:
                return None
            if wish == "auto" and effort(widths) < _SYMMETRIC_EFFORT:
                # Symmetry does not pay. The usual sweep would have this order too, so reuse it.
                program = Program(cover)
                run.record(peak_frontier_bits=program.width)
                return program
            run.record(peak_frontier_bits=widest)
            return by_symmetry(cover, meeting=wish != "fold")

    @property
    def _budget(self) -> float:
        return float(self.settings["max_states"] or math.inf)

    def series(self, instance: Instance, question: CountByLength, run: Run) -> Series:
        """Sweep each length afresh. Unlike ``strip``, that takes rules, but finds no recurrence."""
        board = instance.board
        if len(instance.placed) or instance.rule_kinds & {"among", "custom"}:
            raise Declined("placed pieces and rules on placements belong to one length alone")
        each_count = Count(weighted=question.weighted)
        counts = []
        for length in range(question.step, board.size[-1] + 1, question.step):
            shorter = Board.from_grid(board.grid[..., :length], board.wrap)
            count = self.count(replace(instance, board=shorter), each_count, run)
            counts.append(cast(int, count))
        return Series(tuple(counts), None)

    def solve(self, instance: Problem, question: Solve, run: Run) -> Tiling | Untileable:
        first = next(self.tilings(instance, Enumerate(limit=1), run), None)
        return self.exhausted() if first is None else first

    def tilings(self, instance: Problem, question: Enumerate, run: Run) -> Iterator[Tiling]:
        cover, trace = self._trace(instance, question, run)
        total = trace.result or 0
        wanted = total if question.limit is None else min(total, question.limit)
        return _unranked(cover, trace, iter(range(wanted)))

    def sample(self, instance: Problem, question: Sample, run: Run) -> Iterator[Tiling]:
        cover, trace = self._trace(instance, question, run)
        if not trace.result:
            return iter(())
        source = random.Random(str(question.seed))
        numbers = (source.randrange(trace.result) for _ in range(question.n))
        return _unranked(cover, trace, numbers)

    def marginals(
        self, instance: Instance, question: FindMarginals, run: Run
    ) -> Marginals | Untileable:
        cover, history = self._history(instance, run)
        if not history.has_solution:
            return self.exhausted()
        return Marginals(cover.all_tiles, history.shares())

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        cover, history = self._history(instance, run)
        if not history.has_solution:
            return self.exhausted()
        in_every, in_any = history.backbone()
        return Backbone.among(cover.all_tiles, in_every=in_every, in_any=in_any)

    def _history(self, instance: Instance, run: Run) -> tuple[Placements, "History"]:
        """Make a sweep that keeps its edges: that of `thinned`, with nothing thinned."""
        with clock.importing():
            from tilesat.algorithms.frontier.thinned.history import whole_history

        with run.encoding():
            cover = laid_out(instance, self.settings["order"])
            check_can_sweep(cover)
        return cover, whole_history(cover, run, self._budget)

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        """Sweep again and again with a rising ``target`` cost, until some packing meets it.

        A packing's *waste* is what it costs beyond the best rate per cell (see `Costs`). A sweep
        drops the states with more waste than the target allows, so a low target leaves very few.
        """
        cover, program = self._compile(instance, question, run)
        costs = Costs(
            program,
            [question.cost(piece) for piece in instance.pieces],
            [piece.area for piece in instance.pieces],
        )
        sweep = self._sweep(program, costs, run)
        target = costs.cost(0)
        stride = 1
        previous_work = 0
        while True:
            # No packing costs as little as the previous target, which was ``target - stride``.
            run.bounded(target - stride + 1)
            costs.cap = min(costs.waste(target), costs.most)
            before = sweep.states
            trace = Trace(sweep)
            if trace.result is not None:
                return cover.tiling(trace.packings([trace.result])[0])
            if costs.cap == costs.most:
                return self.exhausted()
            # Lengthen the stride unless the work is growing fast enough to pay for the repeats.
            work = sweep.states - before
            is_growing_fast = work > max(2 * previous_work, 10_000)
            stride = 1 if is_growing_fast else 2 * stride
            target += stride
            previous_work = work

    def _compile(
        self, problem: Problem, question: Question[Any], run: Run
    ) -> tuple[Decodable, Program]:
        """Return the cover in the order of the sweep, and the program that sweeps it."""
        with run.encoding():
            cover: Decodable
            if isinstance(problem, Instance):
                cover = laid_out(problem, self.settings["order"])
            elif run.executor.checkpoint:  # Its order must not vary with a machine's rounding.
                cover = forwards_or_backwards(problem)
            else:
                cover = with_pieces_and_order(problem)
            asked = cover_for(cover, question)
            check_can_sweep(asked)
            program = Program(asked)
        run.record(peak_frontier_bits=program.width)
        return cover, program

    def _sweep(self, program: Program, values: Values, run: Run) -> Sweep:
        return Sweep(program, values, run, self._budget)

    def _trace(
        self, problem: Problem, question: Question[Any], run: Run
    ) -> tuple[Decodable, Trace]:
        """Count the tilings by a sweep that can be walked back, to find any one by its number."""
        cover, program = self._compile(problem, question, run)
        sweep = self._sweep(program, Values(program), run)
        trace = Trace(sweep)
        sweep.budget = math.inf  # The limit is on the count, and not on the walks back.
        return cover, trace


def _unranked(cover: Decodable, trace: Trace, numbers: Iterator[int]) -> Iterator[Tiling]:
    """Yield the tilings with these ranks, from 0, in batches that share one walk back."""
    size = _FIRST_BATCH
    while batch := list(itertools.islice(numbers, size)):
        yield from map(cover.tiling, trace.packings(batch))
        size = min(8 * size, _LARGEST_BATCH)


SOLVER = Profile
