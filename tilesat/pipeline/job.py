"""What every question is answered with: the instance that is left, presolve, and the solver."""

import math
from functools import cached_property, partial
from typing import Any

from tilesat.errors import Declined, InputError
from tilesat.model import Count, Instance, Question, Solve
from tilesat.pipeline.merging import without_twins
from tilesat.presolve.split import Split, split
from tilesat.runtime.run import Run
from tilesat.solvers.contract import Solver, ask, spelling

#: Boxes beyond this are long strips, which presolve would have to build.
_PRESOLVE_CELLS = 20_000_000


class Job:
    """A request at work, in the process that answers it."""

    def __init__(self, instance: Instance, question: Question, solver: Solver, run: Run) -> None:
        self.instance, self.solver, self.run = instance, solver, run
        self._loosened = question.loosened
        if "bare" in instance.demands:
            _refuse_geometry(question)
        if reason := solver.unsupported(instance, question):
            raise Declined(reason)
        in_shards = (
            solver.shards
            and isinstance(question, Count)
            and not question.features & {"weighted", "by"}
        )
        in_cubes = solver.cubes and isinstance(question, Solve)
        if not in_shards and (run.checkpoint or (run.scheduler and not in_cubes)):
            raise Declined(
                "checkpoints and Dask serve only unweighted counts that split into shards; "
                "Dask also serves the search for one tiling by `height`"
            )

    @cached_property
    def rest(self) -> Instance:
        """What the solver is asked about: placed tiles are gone, and gaps are optional cells."""
        return self._loosened(self.instance.rest)

    def split(self, question: Question) -> Split:
        """Return the rest after presolve, or as it is where presolve is not wanted.

        Rules tie the parts together. So under rules presolve only tries to refute without them.
        """
        if (
            not self.run.presolve
            or "bare" in self.instance.demands
            or math.prod(self.rest.board.size) > _PRESOLVE_CELLS
            or (isinstance(question, Count) and question.fixed_by)
            or not self.solver.wants_presolve(self.rest, question)
        ):
            return Split.whole(self.rest)
        with self.run.step("presolve") as note:
            if self.instance.rules:
                found = split(self._loosened(self.instance.after(self.instance.placed)))
                found = found if found.refutation else Split.whole(self.rest)
            else:
                found = split(self.rest)
            left = "refuted" if found.refutation else f"{len(found.parts)} part(s) left"
            note.outcome = f"{len(found.forced)} forced, {left}"
        return found

    def ask(self, instance: Instance, question: Question, run: Run | None = None) -> Any:
        """Put one question about one part to the solver."""
        if not self.solver.delegates:
            self.run.send("answered", spelling(self.solver))
        asking, run = partial(ask, self.solver), run or self.run
        if not run.presolve:
            return asking(instance, question, run)
        return without_twins(asking, instance, question, run, by="by" in self.solver.features)


def _refuse_geometry(question: Question) -> None:
    if question.kind not in ("solve", "prove", "count", "tilings", "sample"):
        raise InputError(f"a bare exact cover has no board, which it takes to {question.verb}")
    asked = {name for name, value in vars(question).items() if value}
    if flags := question.features or asked & {"distinct", "core"}:
        raise InputError(
            f"a bare exact cover has no board and no pieces, which --{min(flags)} needs"
        )
