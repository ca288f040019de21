"""The caller's record of a run: all that it has reported, from which its result is made."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

from tilesat.errors import LimitReached
from tilesat.model import Estimated, Instance, Marginals, Optimize, Result, Step, Tiling, Unknown
from tilesat.pipeline.checked import checked
from tilesat.pipeline.events import CoreShrunk
from tilesat.pipeline.request import Request
from tilesat.pipeline.timeline import Timeline, Timelines
from tilesat.runtime import events
from tilesat.runtime.run import COMPILING, Progress
from tilesat.runtime.server_link import Ending
from tilesat.settings import spelling


@dataclass
class Journal:
    """What the events of one run add up to. ``show`` is called with the run's progress."""

    show: Progress | None = None
    stats: dict[str, float] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    #: The solvers that have a part in the answer, in order.
    credited: list[str] = field(default_factory=list)
    #: The best lower bound on a count.
    at_least: int | None = None
    #: The best lower bound on the cost of a packing.
    least_cost: int | None = None
    #: The best packing so far, which has not been checked yet.
    best: Tiling | None = None
    latest_core: CoreShrunk | None = None
    #: The latest estimate, which is not yet as close as was asked for.
    interim: Estimated | Marginals | None = None
    timeline: Timeline = field(default_factory=Timeline)
    #: The steps under way, each with the second at which it began.
    _open_steps: list[tuple[str, float]] = field(default_factory=list)

    def receive(self, event: events.Event, seconds: float = 0.0) -> None:
        """Take one event, some ``seconds`` into the run."""
        match event:
            case events.Measured(stats):
                self._add(stats)
                if stats.get("conflicts"):
                    self.timeline.add("conflicts", seconds, self.stats["conflicts"])
            case events.Progressed(text, done):
                self._show(text, done)
            case events.Compiling():
                self._show(COMPILING)
            case events.StepBegan(name):
                self._open_steps.append((name, seconds))
                self._show(name)
            case events.StepEnded(name, took, outcome):
                self.steps.append(Step(name, round(took, 6), outcome))
                self._open_steps = [step for step in self._open_steps if step[0] != name]
            case events.Credited(solver) if solver not in self.credited:
                self.credited.append(solver)
            case events.Found(count):
                self.at_least = count if self.at_least is None else max(self.at_least, count)
                self.timeline.add("at_least", seconds, self.at_least)
            case events.Bounded(cost):
                self.least_cost = cost if self.least_cost is None else max(self.least_cost, cost)
                self.timeline.add("least_cost", seconds, self.least_cost)
            case events.Improved(packing):
                self.best = cast(Tiling, packing)
                self.stats["seconds_to_best"] = seconds
                self.timeline.add("best", seconds, packing)
            case events.Approximated(result):
                self.interim = cast(Estimated | Marginals | None, result)
            case CoreShrunk():
                self.latest_core = event

    def _add(self, stats: Mapping[str, float]) -> None:
        for name, amount in stats.items():
            so_far = self.stats.get(name, 0)
            self.stats[name] = max(so_far, amount) if name.startswith("peak") else so_far + amount

    def _show(self, text: str, done: float | None = None) -> None:
        if self.show:
            self.show(text, done)

    def result(self, request: Request, ending: Ending) -> Result:
        """Return the answer, or what is known if a limit ended the run. Raise any other error."""
        result: Result = ending.value
        solver = "+".join(self.credited) or "presolve"
        steps = list(self.steps)
        if cause := limit_that_ended(ending):
            for name, began in self._open_steps:
                steps.append(Step(name, round(ending.seconds - began, 6), "cut off"))
            if self.latest_core:
                core = tuple(sorted(self.latest_core.core))
                result = replace(self.latest_core.refutation, core=core, core_minimal=False)
            elif self.interim:
                result = replace(self.interim, cause=cause)
                solver = spelling(request.solver)
            else:
                result = self._unknown(request, cause)
                solver = spelling(request.solver)
        usage = {"cpu_seconds": ending.cpu_seconds, "peak_memory": ending.peak_memory}
        return replace(
            result,
            solver=solver,
            seconds=ending.seconds,
            stats=self.stats | usage,
            steps=tuple(steps),
            instance=request.problem,
        )

    def timelines(self, request: Request) -> Timelines:
        """Return how the run has got on, in the terms of its question."""
        points = self.timeline.points
        found: Timelines = {
            "conflicts": points["conflicts"],
            "log10_count": [(at, round(math.log10(n), 4)) for at, n in points["at_least"] if n > 0],
        }
        goal = request.question
        instance = request.problem
        if isinstance(goal, Optimize) and isinstance(instance, Instance):
            bounds = [(at, goal.sign * cost) for at, cost in points["least_cost"]]
            reached = [(at, goal.sign * goal.total(instance, best)) for at, best in points["best"]]
            is_minimising = goal.sign > 0
            found["lower"] = bounds if is_minimising else reached
            found["upper"] = reached if is_minimising else bounds
        return {quantity: own for quantity, own in found.items() if own}

    def _unknown(self, request: Request, cause: str) -> Unknown:
        """Return the bounds that are known of a run which the limit ``cause`` has ended."""
        goal = request.question
        instance = request.problem
        if not isinstance(goal, Optimize) or not isinstance(instance, Instance):
            return Unknown(cause, self.at_least)
        bound = None if self.least_cost is None else goal.sign * self.least_cost
        reached = None
        if self.best is not None:
            reached = goal.sign * goal.total(instance, checked(instance, self.best, goal))
        is_minimising = goal.sign > 0
        bounds = (bound, reached) if is_minimising else (reached, bound)
        return Unknown(cause, bounds=bounds, best=self.best)


def limit_that_ended(ending: Ending) -> str | None:
    """Return the limit that ended a run, if one did. Raise any other error."""
    match ending.error:
        case None:
            return None
        case LimitReached(cause=cause):
            return cause
        case MemoryError():
            return "memory"
    raise ending.error
