"""Put a question to the solver with each set of twins as one piece.

*Twins* are pieces that differ only in name and count: see `presolve.twins`. A piece's count is
either fixed, or a *range* from its ``least`` to its ``most`` copies.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from tilesat.model import (
    Count,
    Counts,
    Instance,
    Optimize,
    Piece,
    Question,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.presolve.twins import Twins, merged, named, twins_in
from tilesat.runtime.events import Found, Improved
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Answer, Solver, as_posed_to, ask

#: Merging twins with ranges takes a count by copies, which does not pay for fewer twins than this.
_FEWEST_WITH_RANGES = 3


def ask_without_twins(
    solver: Solver, instance: Instance, question: Question[Answer], run: Run
) -> Answer:
    """Return the same answer as `ask`, but spare the solver the permutations of twins."""
    question = as_posed_to(solver, question)
    if isinstance(question, Count) and not question.fixed_by:
        return cast(Answer, _count(solver, instance, question, run))
    if isinstance(question, Solve | Optimize):
        return cast(Answer, _find(solver, instance, question, run))
    return ask(solver, instance, question, run)


def _find(
    solver: Solver, instance: Instance, question: Solve | Optimize, run: Run
) -> Tiling | Untileable:
    """Find a packing of the merged pieces, and give its tiles the twins' own names."""
    groups = twins_in(instance, lambda piece: True)
    if not groups:
        return ask(solver, instance, question, run)
    _record(groups, run)

    def with_names(best: Improved) -> Improved:
        return Improved(named(cast(Tiling, best.solution), groups))

    found = ask(solver, merged(instance, groups), question, run.restating(Improved, with_names))
    return named(found, groups) if isinstance(found, Tiling) else found


def _count(solver: Solver, instance: Instance, question: Count, run: Run) -> Counts:
    """Count the tilings of the merged pieces, each times the ways to give its tiles their names.

    For twins with fixed counts, those ways are one multinomial factor. For twins with ranges they
    depend on how many copies a tiling has, so the solver counts ``by`` the merged piece. It can
    count by one piece only, so only one set with ranges is merged.
    """
    may_count_by = "by" in solver.features and question.by is None and not run.executor.parts_travel
    ranged = _largest_set_with_ranges(instance) if may_count_by else None
    kept_apart = {question.by}
    if ranged:
        kept_apart.update(piece.name for piece in ranged.pieces)

    def has_fixed_count(piece: Piece) -> bool:
        fits = piece.least <= instance.board.area  # Or else the factorials could be huge.
        return piece.least == piece.most and fits and piece.name not in kept_apart

    exact = twins_in(instance, has_fixed_count)
    groups = [*exact, ranged] if ranged else exact
    if not groups:
        return ask(solver, instance, question, run)
    _record(groups, run)
    factor = math.prod(_multinomial([piece.least for piece in twins.pieces]) for twins in exact)
    asked = replace(question, by=ranged.merged.name) if ranged else question
    scaling = run.restating(Found, lambda found: Found(factor * found.count))
    counts = ask(solver, merged(instance, groups), asked, scaling)
    if not isinstance(counts, Mapping):
        return factor * counts
    if not ranged:
        return {copies: factor * count for copies, count in counts.items()}
    namings = ranged.namings(max(counts, default=0))
    return factor * sum(count * namings[copies] for copies, count in counts.items())


def _largest_set_with_ranges(instance: Instance) -> Twins | None:
    area = instance.board.area
    limited = twins_in(instance, lambda piece: piece.most is not None and piece.most < area)
    ranged = [t for t in limited if not t.exact and len(t.pieces) >= _FEWEST_WITH_RANGES]
    return max(reversed(ranged), key=lambda twins: len(twins.pieces), default=None)


def _record(groups: list[Twins], run: Run) -> None:
    run.record(merged_pieces=sum(len(twins.pieces) - 1 for twins in groups))


def _multinomial(counts: list[int]) -> int:
    return math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))
