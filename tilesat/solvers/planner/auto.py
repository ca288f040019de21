"""The planner: it looks at each part of an instance, picks methods, and races them if in doubt."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar

from tilesat.errors import Declined, InputError
from tilesat.model import Count, Instance, Prove, Question, Solve, Untileable
from tilesat.model.questions import Certify
from tilesat.runtime.race import Entrant, race
from tilesat.solvers import Run, Setting, registry
from tilesat.solvers.bases.cover import ANY_COVER
from tilesat.solvers.contract import Counts, Solver, ask
from tilesat.solvers.planner import plans, survey
from tilesat.solvers.planner.plans import Stage
from tilesat.solvers.strategy import Strategy


class Auto(Solver):
    """It follows the plan for a question until a stage answers."""

    name = "auto"
    summary = "plans: picks a method for each part, and races several when in doubt"
    questions = frozenset({"solve", "prove", "count", *plans.PLANS})
    features = frozenset({"weighted", "maximal", "distinct", "by"})
    honours = ANY_COVER
    defaults: ClassVar = {
        "without": Setting("", "solvers to leave out of the plan, as in lp+belief")
    }
    shards = cubes = True
    delegates = True
    counts_conflicts = True

    def read_setting(self, key: str, value: Any) -> Any:
        if key in ("encoding", "formulation"):
            article = "an" if key == "encoding" else "a"
            raise InputError(f"{article} {key} is a choice for a SAT solver: add --solver sat")
        value = super().read_setting(key, value)
        if unknown := set(value.split("+")) - set(registry.names()):
            raise InputError(f"auto: there is no solver {min(unknown)!r} to go without")
        return value

    def needs_worker(self, instance: Instance, question: Question) -> bool:
        plain_count = isinstance(question, Count) and not question.maximal
        return not ((plain_count and plans.is_tiny(instance)) or survey.is_easy(instance, question))

    def wants_presolve(self, instance: Instance, question: Question) -> bool:
        return plans.wants_presolve(instance, question)

    def _by_plan(self, instance: Instance, question: Question, run: Run) -> Any:
        return self._follow(plans.PLANS[question.kind](instance), instance, question, run)

    tilings = sample = optimize = series = paths = find_path = _by_plan

    def solve(self, instance: Instance, question: Solve, run: Run) -> Any:
        plan = plans.to_solve_in_cubes if run.scheduler else plans.to_solve
        return self._follow(plan(instance), instance, question, run)

    def prove(self, instance: Instance, question: Prove, run: Run) -> Any:
        """Return a tiling or a proof. Unless it is to `Certify`, that is about the plain CNF."""
        plan = plans.to_prove(instance, any_formulation=isinstance(question, Certify))
        return self._follow(plan, instance, question, run)

    def count(self, instance: Instance, question: Count, run: Run) -> Counts:
        def follow(plan: Iterable[Stage]) -> Counts:
            counts: Counts = self._follow(plan, instance, question, run)
            return counts

        if run.checkpoint or run.scheduler:
            sweeping = not run.scheduler and not _is_begun_by_dlx(instance, question, run)
            return follow(plans.to_count_in_shards(instance, sweeping))
        try:
            return follow(plans.to_count_quickly(instance, question))
        except Declined:
            if plans.is_only_a_strip(instance, question):
                raise
        known = 0
        if not (question.maximal or question.fixed_by):
            name, tiling = self._first_answer(plans.to_solve(instance), instance, Solve(), run)
            if isinstance(tiling, Untileable):
                run.send("answered", name)
                return 0
            if not (instance.demands or survey.has_multiplicities(instance)):
                patch = partial(_attempt, "profile", question=Count(), run=Run())
                known = survey.count_at_least(instance, tiling, patch, plans.TOO_MANY)
                run.send("at_least", known)
        try:
            return follow(plans.to_count_slowly(instance, question, known))
        except Declined as reason:
            raise Declined(
                f"too many tilings to count one by one, and too many states for {reason}; "
                "`--solver profile` goes on until its memory is full"
            ) from None

    def _follow(
        self, plan: Iterable[Stage], instance: Instance, question: Question, run: Run
    ) -> Any:
        name, answer = self._first_answer(plan, instance, question, run)
        run.send("answered", name)
        return answer

    def _first_answer(
        self, plan: Iterable[Stage], instance: Instance, question: Question, run: Run
    ) -> tuple[str, Any]:
        """Run the stages until one answers, and return the name of the method with its answer."""
        excluded = self.settings["without"].split("+")
        refusal = Declined("no method is left in its plan")
        for stage in plan:
            entrants = [
                Entrant(
                    name,
                    partial(_attempt, strategy, instance, question),
                    share,
                    delay,
                    partial(_load, name),
                    name in plans.PARALLEL,
                )
                for strategy, share, delay in stage
                if (name := strategy.partition(":")[0]) not in excluded
            ]
            if not entrants:
                continue
            try:
                if len(entrants) == 1:
                    with run.step(name := entrants[0].name) as note:
                        answer, note.outcome = entrants[0].task(run), "answered"
                else:
                    with run.step("race of " + ", ".join(each.name for each in entrants)):
                        name, answer = race(entrants, run)
            except Declined as reason:
                refusal = Declined(f"{entrants[0].name}: {reason}")
            else:
                return name, answer
        raise refusal


def _is_begun_by_dlx(instance: Instance, question: Count, run: Run) -> bool:
    dlx: Any = registry.find("dlx")()
    return not dlx.refusal(instance, question) and bool(dlx.has_begun(instance, question, run))


def _load(name: str) -> None:
    """Load a solver in the process that holds a race, so that its entrants share the libraries."""
    registry.find(name)
    if jit := sys.modules.get("tilesat.algorithms.jit"):
        jit.prepare()


def _attempt(text: str, instance: Instance, question: Question, run: Run) -> Any:
    strategy = Strategy.of(text)
    answer = ask(strategy.solver, instance, question, strategy.applied_to(run))
    if isinstance(answer, Iterator):  # A stream declines, if it does, before its first item.
        return itertools.chain(list(itertools.islice(answer, 1)), answer)
    return answer


SOLVER = Auto
