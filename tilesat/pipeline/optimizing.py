"""Find a best packing of each part, and report every gain as a packing of the whole board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from tilesat.model import Instance, Optimal, Optimize, Result, Tiling, Untileable
from tilesat.pipeline.checked import checked
from tilesat.pipeline.job import Job
from tilesat.pipeline.refuting import in_whole
from tilesat.presolve.short_argument import in_words
from tilesat.presolve.split import Split
from tilesat.runtime.events import Bounded, Improved


class _HasPacking(Exception):
    """A part has its first ``packing``, so the next part's turn has come."""

    def __init__(self, packing: Tiling) -> None:
        super().__init__("the part has a packing")
        self.packing = packing


def optimize(question: Optimize, job: Job) -> Result:
    """Return the optimum, or say why there is no packing."""
    split = job.split(question)
    if split.refutation:
        return in_words(split.refutation, split.forced)
    packings = _Packings(job, question, split)
    parts = {part.instance: part for part in split.parts}  # Equal parts are solved once.
    # The planner first gives every part some packing, so that one hard part does not leave the
    # whole board without any.
    wants_first_packings = len(parts) > 1 and job.solver.delegates
    rounds = [packings.begin, packings.finish] if wants_first_packings else [packings.finish]
    for work_on in rounds:
        for instance, part in parts.items():
            if refutation := work_on(instance):
                whole = in_whole(refutation, part, is_only_part=len(split.parts) == 1)
                return in_words(whole, split.forced)
    with job.run.step("check"):
        tiling = checked(job.instance, packings.joined(packings.best), question)
    return Optimal(question.sign * question.total(job.instance, tiling), tiling, question.goal)


@dataclass
class _Packings:
    """The ``best`` packing so far of each distinct part, and the parts where that is optimal."""

    job: Job
    question: Optimize
    split: Split
    best: dict[Instance, Tiling] = field(default_factory=dict)
    settled: set[Instance] = field(default_factory=set)

    def begin(self, part: Instance) -> Untileable | None:
        """Work on a part until it has any packing."""

        def stop(event: Improved) -> Improved:
            raise _HasPacking(cast(Tiling, event.solution))

        run = self.job.run.without(Bounded).restating(Improved, stop)
        try:
            return self._settle(part, self.job.ask(part, self.question, run))
        except _HasPacking as first:
            self._improve(part, first.packing)
            return None

    def finish(self, part: Instance) -> Untileable | None:
        """Work on a part until it has its optimum."""
        if part in self.settled:
            return None
        run = self.job.run.diverting(
            Improved, lambda event: self._improve(part, cast(Tiling, event.solution))
        )
        run = run.diverting(Bounded, lambda event: self._bound(part, event.cost))
        return self._settle(part, self.job.ask(part, self.question, run))

    def joined(self, packings: Mapping[Instance, Tiling]) -> Tiling:
        """Return the packing of the board in which some parts have these, and the rest none."""
        laid = [
            packings[part.instance].shifted(part.offset)
            for part in self.split.parts
            if part.instance in packings
        ]
        return Tiling.join([self.job.instance.settled, self.split.forced, *laid])

    def _settle(self, part: Instance, found: Tiling | Untileable) -> Untileable | None:
        if isinstance(found, Untileable):
            return found
        self.best[part] = found
        self.settled.add(part)
        return None

    def _improve(self, part: Instance, packing: Tiling) -> None:
        if part in self.best and self._cost(self.best[part]) <= self._cost(packing):
            return
        self.best[part] = packing
        all_have_one = all(each.instance in self.best for each in self.split.parts)
        if all_have_one or self.question.goal == "max-cover":  # There a part may stay empty.
            self.job.run.improved(self.joined(self.best))

    def _bound(self, part: Instance, cost: int) -> None:
        """Report the bound on the whole board, if this part is the last that is open."""
        still_open = [
            each.instance for each in self.split.parts if each.instance not in self.settled
        ]
        if set(still_open) == {part}:
            others = self.joined({each: self.best[each] for each in self.settled})
            self.job.run.bounded(self._cost(others) + len(still_open) * cost)

    def _cost(self, packing: Tiling) -> int:
        return self.question.total(self.job.instance, packing)
