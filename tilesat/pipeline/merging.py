"""Put a question to the solver with each set of twins as one piece."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import mul
from typing import Any

from tilesat.model import Count, Instance, Optimize, Question, Solve, Tiling
from tilesat.presolve.twins import Twins, merged, named, twins_in
from tilesat.runtime.run import Run

Ask = Callable[[Instance, Question, Run], Any]
#: Fewer twins with a range of counts cost less than counting by copies does.
_FEWEST_WITH_RANGES = 3


def without_twins(ask: Ask, instance: Instance, question: Question, run: Run, by: bool) -> Any:
    """Return what ``ask`` does, only sooner. ``by`` says whether it can count by copies."""
    if isinstance(question, Count) and not question.fixed_by:
        return _count(ask, instance, question, run, by)
    if isinstance(question, Solve | Optimize) and (groups := twins_in(instance, lambda _: True)):
        run.record(merged_pieces=sum(len(twins.pieces) - 1 for twins in groups))
        rename = partial(named, groups=groups)
        found = ask(merged(instance, groups), question, run.relaying(best=rename))
        return rename(found) if isinstance(found, Tiling) else found
    return ask(instance, question, run)


def _count(ask: Ask, instance: Instance, question: Count, run: Run, by: bool) -> Any:
    """Twins with fixed counts give a factor. One set with ranges is counted by its copies."""
    area, ranged = instance.board.area, list[Twins]()
    if by and question.by is None and not (run.checkpoint or run.scheduler):
        limited = twins_in(instance, lambda piece: piece.most is not None and piece.most < area)
        ranged = [t for t in limited if not t.exact and len(t.pieces) >= _FEWEST_WITH_RANGES]
        ranged = sorted(ranged, key=lambda twins: len(twins.pieces))[-1:]
    apart = {question.by, *(piece.name for twins in ranged for piece in twins.pieces)}
    exact = twins_in(
        instance, lambda p: p.least == p.most and p.least <= area and p.name not in apart
    )
    if not (groups := [*exact, *ranged]):
        return ask(instance, question, run)
    run.record(merged_pieces=sum(len(twins.pieces) - 1 for twins in groups))
    factor = math.prod(_multinomial([piece.least for piece in twins.pieces]) for twins in exact)
    asked = replace(question, by=ranged[0].merged.name) if ranged else question
    found = ask(merged(instance, groups), asked, run.relaying(at_least=partial(mul, factor)))
    if not isinstance(found, Mapping):
        return factor * found
    if not ranged:
        return {copies: factor * count for copies, count in found.items()}
    ways = ranged[0].namings(max(found, default=0))
    return factor * sum(count * ways[copies] for copies, count in found.items())


def _multinomial(counts: list[int]) -> int:
    return math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
