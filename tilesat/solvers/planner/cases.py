"""Split a question into cases, by where a frame lies.

A *frame* is a large piece that is used once and has only a few placements, such as the tray of a
puzzle. It widens every frontier and misleads every probe, but what it leaves is an ordinary board.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tilesat.cover.pins import orbits_of
from tilesat.cover.placing import placements
from tilesat.model import Count, Instance, Question, Solve, Tiling, Untileable
from tilesat.presolve.split import split
from tilesat.runtime.events import Found
from tilesat.runtime.run import Run

#: A frame has at least so many cells, and at least this share of the board's.
_LEAST_AREA = 12
_LEAST_SHARE = 0.1
#: It has at most so many placements, and so many that no symmetry relates.
_MOST_PLACEMENTS = 100
_MOST_CASES = 8

#: Answers a question about an instance.
Ask = Callable[[Instance, Question[Any], Run], Any]


class Case(NamedTuple):
    """One placement of the frame, which stands for ``factor`` of them."""

    frame: Tiling
    factor: int


def cases_of(instance: Instance, question: Question[Any], run: Run) -> list[Case]:
    """Return the cases, or none if the instance has no frame or the question cannot be split."""
    is_plain_count = isinstance(question, Count) and not question.features
    can_split = is_plain_count or isinstance(question, Solve)
    if not can_split or instance.rules or run.executor.parts_travel:
        return []
    least_area = max(_LEAST_AREA, _LEAST_SHARE * instance.board.area)
    areas = [piece.area if piece.least == piece.most == 1 else 0 for piece in instance.pieces]
    if max(areas, default=0) < least_area:
        return []
    kind = int(np.argmax(areas))
    cover = placements(instance)
    if np.count_nonzero(cover.kind == kind) > _MOST_PLACEMENTS:
        return []
    orbits = orbits_of(cover, kind)
    if len(orbits) > _MOST_CASES:
        return []
    return [Case(cover.tiling(np.array(pins.options)), pins.factor) for pins in orbits]


def solve_by_cases(
    instance: Instance, cases: list[Case], ask: Ask, run: Run
) -> Tiling | Untileable:
    """Return a tiling from the first case that has one."""
    for frame, _ in cases:
        rest = split(instance.after(frame))
        if rest.refutation:
            continue
        tilings = [frame, rest.forced]
        for part in rest.parts:
            found = ask(part.instance, Solve(), run)
            if isinstance(found, Untileable):
                break
            tilings.append(found.shifted(part.offset))
        else:
            return Tiling.join(tilings)
    [name] = cases[0].frame.uses()
    return Untileable(f"Wherever piece {name} lies, the other pieces cannot tile what it leaves.")


def count_by_cases(
    instance: Instance, question: Count, cases: list[Case], ask: Ask, run: Run
) -> int:
    """Return the sum of the cases' counts."""
    total = 0
    for frame, factor in cases:
        rest = split(instance.after(frame))
        if rest.refutation:
            continue
        ways = factor
        # With several parts, the tilings of one say nothing until the others are known to have any.
        own_run = run if len(rest.parts) == 1 else run.without(Found)
        for part, copies in Counter(part.instance for part in rest.parts).items():
            if ways:
                ways *= ask(part, question, own_run) ** copies
        total += ways
    return total
