"""Answer a question in this process: presolve, hand the parts to the solver, and join them."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

from tilesat.errors import Declined, WrongAnswer
from tilesat.model.instance import Instance
from tilesat.model.questions import Count, Enumerate, Optimize, Question, Sample, Solve
from tilesat.model.results import Counted, Optimal, Result, Tileable, Untileable
from tilesat.model.tiling import Tiling
from tilesat.presolve.split import Part, Split, split
from tilesat.solvers import burnside
from tilesat.solvers.checking import certified, checked
from tilesat.solvers.run import Run
from tilesat.solvers.strategy import Strategy

#: Boxes beyond this are long strips, which presolve would have to build.
_PRESOLVE_CELLS = 20_000_000


def answer(instance: Instance, question: Question, strategy: Strategy, run: Run) -> Result:
    """Answer a `Solve`, `Count` or `Optimize`."""
    with _naming(strategy):
        job = _Job(instance, question, strategy, run)
        result = job.count(question) if isinstance(question, Count) else job.find(question)
    return replace(result, solver="+".join(dict.fromkeys(run.answered_by)) or "presolve")


def fills(
    instance: Instance, question: Enumerate | Sample, strategy: Strategy, run: Run
) -> Iterator[Tiling]:
    """Yield the checked tilings that an `Enumerate` or a `Sample` asks for."""
    with _naming(strategy):
        job = _Job(instance, question, strategy, run)
        for tiling in job.sample(question) if isinstance(question, Sample) else job.every(question):
            yield checked(instance, tiling, question)


@contextmanager
def _naming(strategy: Strategy) -> Iterator[None]:
    try:
        yield
    except Declined as reason:
        raise Declined(f"solver {Strategy(strategy.solver)} declines: {reason}") from None


class _Job:
    def __init__(self, instance: Instance, question: Question, strategy: Strategy, run: Run):
        self.instance, self.strategy, self.run = instance, strategy, run
        self.solver = strategy.solver
        if reason := self.solver.unsupported(question):
            raise Declined(reason)
        if (run.checkpoint or run.scheduler) and not (
            self.solver.shards and isinstance(question, Count) and not question.weighted
        ):
            raise Declined("checkpoints and Dask serve only unweighted counts by dlx or bitboard")
        #: What the solver is asked about: the placed tiles are gone, and gaps are optional cells.
        self.rest = instance.after(instance.placed)
        if question.partial:
            self.rest = Instance(self.rest.board.with_gaps(), self.rest.pieces)

    def _split(self, question: Question) -> Split:
        if (
            self.strategy.presolve is False
            or math.prod(self.rest.board.size) > _PRESOLVE_CELLS
            or (isinstance(question, Count) and question.fixed_by)
            or not self.solver.wants_presolve(self.rest, question)
        ):
            return Split.whole(self.rest)
        with self.run.step("presolve") as note:
            pieces = split(self.rest)
            left = "refuted" if pieces.refusal else f"{len(pieces.parts)} part(s) left"
            note.outcome = f"{len(pieces.forced)} forced, {left}"
        return pieces

    def _ask(self, instance: Instance, question: Question, run: Run) -> Any:
        """Put one question about one part to the solver."""
        if reason := self.solver.why_not(instance, question):
            raise Declined(reason)
        if not self.solver.delegates:
            run.answered_by.append(str(Strategy(self.solver)))
        return getattr(self.solver, question.kind)(instance, question, run)

    def count(self, question: Count) -> Counted:
        if question.distinct:
            term = partial(self._count, run=self.run.relaying(at_least=None))
            return Counted(burnside.count_orbits(self.instance, question, term), question.mod)
        return Counted(self._count(question, self.run), question.mod)

    def _count(self, question: Count, run: Run) -> int:
        pieces = self._split(question)
        total = 0 if pieces.refusal else 1
        if question.weighted:
            used = self.instance.placed.uses() + pieces.forced.uses()
            total *= math.prod(
                pow(p.weight, used[p.name], question.mod) for p in self.instance.pieces
            )
        parts = Counter(part.instance for part in pieces.parts)
        for number, (part, copies) in enumerate(parts.items(), 1):
            # Until the last part, any other might still have no tiling at all.
            known = number == len(parts) and not (question.mod or question.weighted)
            scale = partial(_product, total, copies) if known else None
            count = self._ask(part, question, run.relaying(at_least=scale))
            if not isinstance(count, Integral):  # A float may have lost digits.
                raise WrongAnswer(f"the solver gave {count!r:.60} for a count")
            count = int(count)
            total = question.reduced(total * pow(count, copies, question.mod))
            if total == 0:
                break
        return question.reduced(total)

    def find(self, question: Question) -> Result:
        """Solve or optimise: one fill of each part makes a fill of the whole."""
        pieces = self._split(question)
        done, refusal = [self.instance.placed, pieces.forced], pieces.refusal
        memo: dict[Instance, Tiling | Untileable] = {}
        for part in pieces.parts:
            if part.instance not in memo:
                run = self.run.relaying(best=None, bound=None)
                if isinstance(question, Optimize) and part is pieces.parts[-1]:
                    run = self._completing(question, Tiling.join(done), part)
                memo[part.instance] = self._ask(part.instance, question, run)
            found = memo[part.instance]
            if isinstance(found, Untileable):
                refusal = _in_whole(found, part, alone=len(pieces.parts) == 1)
                break
            done.append(found.shifted(part.offset))
        if refusal:
            wanted = isinstance(question, Solve) and question.certify
            return certified(self.instance, refusal, pieces.forced, wanted, self.run)
        with self.run.step("check"):
            tiling = checked(self.instance, Tiling.join(done), question)
        if isinstance(question, Optimize):
            return Optimal(
                question.sign * question.total(self.instance, tiling), tiling, question.goal
            )
        return Tileable(tiling)

    def _completing(self, question: Optimize, done: Tiling, last: Part) -> Run:
        """Return a run in which news about the last part becomes news about the whole."""
        cost = question.total(self.instance, done)
        return self.run.relaying(
            best=lambda fill: Tiling.join([done, fill.shifted(last.offset)]),
            bound=lambda bound: cost + bound,
        )

    def every(self, question: Enumerate) -> Iterator[Tiling]:
        plain = Enumerate(None if question.distinct else question.limit)
        pieces = self._split(plain)
        if pieces.refusal:
            return iter(())
        streams = [self._stream(part, plain) for part in pieces.parts]
        tilings = map(self._joiner(pieces), _lazy_product(streams))
        if question.distinct:
            representative = burnside.representative_test(self.instance, question.distinct)
            return itertools.islice(filter(representative, tilings), question.limit)
        return itertools.islice(tilings, question.limit)

    def sample(self, question: Sample) -> Iterator[Tiling]:
        pieces = self._split(question)
        if pieces.refusal:
            return iter(())
        streams = [
            self._stream(part, replace(question, seed=question.seed * len(pieces.parts) + number))
            for number, part in enumerate(pieces.parts)
        ]
        draws = zip(*streams, strict=False) if streams else itertools.repeat((), question.n)
        return map(self._joiner(pieces), draws)

    def _stream(self, part: Part, question: Question) -> Iterator[Tiling]:
        for tiling in self._ask(part.instance, question, self.run):
            yield tiling.shifted(part.offset)

    def _joiner(self, pieces: Split) -> Callable[[tuple[Tiling, ...]], Tiling]:
        return lambda parts: Tiling.join([self.instance.placed, pieces.forced, *parts])


def _product(total: int, copies: int, count: int) -> int:
    return int(total * count**copies)


def _in_whole(refusal: Untileable, part: Part, alone: bool) -> Untileable:
    """Restate the refusal of a part in the coordinates of the whole board."""

    def moved(cell: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(x + shift for x, shift in zip(cell, part.offset, strict=True))

    if not alone:
        first = list(moved(part.instance.board.cells[0]))
        refusal = replace(
            refusal, reason=f"The part with cell {first} has no tiling. {refusal.reason}"
        )
    if any(part.offset):
        obstruction = {moved(cell): weight for cell, weight in refusal.obstruction.items()}
        refusal = replace(refusal, obstruction=obstruction)
    return refusal


def _lazy_product(streams: list[Iterator[Tiling]]) -> Iterator[tuple[Tiling, ...]]:
    """Yield every combination. Unlike ``itertools.product``, read no stream ahead of need.

    The last stream is read once and not stored, for it is usually the only one, and the longest.
    """
    firsts = [next(stream, None) for stream in streams]
    if any(first is None for first in firsts):
        return
    seen = [[first] for first in firsts if first is not None]
    yield tuple(own[0] for own in seen)
    for at, stream in enumerate(streams):
        later = tuple(own[0] for own in seen[at + 1 :])
        for tiling in stream:
            for earlier in itertools.product(*seen[:at]):
                yield (*earlier, tiling, *later)
            if at + 1 < len(streams):
                seen[at].append(tiling)
