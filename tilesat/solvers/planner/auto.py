"""The planner as a solver: for each part of a problem it chooses a plan, and follows it."""

from dataclasses import replace
from typing import Any, ClassVar, cast

from tilesat.cover.named_cover import Problem
from tilesat.errors import InputError
from tilesat.model import RULES, Count, Estimate, Instance, Prove, Question, Solve
from tilesat.runtime.events import Credited
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers import registry
from tilesat.solvers.contract import Answer, Solver
from tilesat.solvers.planner import counting, solving
from tilesat.solvers.planner.cases import cases_of, count_by_cases, solve_by_cases
from tilesat.solvers.planner.choosing import plan_for
from tilesat.solvers.planner.following import follow
from tilesat.solvers.planner.survey import Survey


class Auto(Solver):
    """The default solver. It takes every question."""

    name = "auto"
    summary = "plans: picks a method for each part, and races several when in doubt"
    questions = frozenset(question.kind for question in Question.__subclasses__())
    features = frozenset({"weighted", "maximal", "distinct", "by"})
    honours = RULES
    needs_board = False
    takes_colours = True
    splits = frozenset({"solve", "count", "estimate", "marginals"})
    counts_conflicts = True
    delegates = True
    defaults: ClassVar = {
        "without": Setting("", "solvers to leave out of the plan, as in lp+belief")
    }

    def read_setting(self, key: str, value: Any) -> Any:
        if key in ("encoding", "formulation"):
            article = "an" if key == "encoding" else "a"
            raise InputError(f"{article} {key} is a choice for a SAT solver: add --solver sat")
        value = super().read_setting(key, value)
        if unknown := set(value.split("+")) - set(registry.names()):
            raise InputError(f"auto: there is no solver {min(unknown)!r} to go without")
        return value

    def answer(self, problem: Problem, question: Question[Answer], run: Run) -> Answer:
        if isinstance(question, Prove) and question.measured:  # All its methods can write LRAT.
            question = cast(Question[Answer], replace(question, format="lrat"))
        if isinstance(problem, Instance) and (cases := cases_of(problem, question, run)):
            if isinstance(question, Count):
                return cast(Answer, count_by_cases(problem, question, cases, self._planned, run))
            return cast(Answer, solve_by_cases(problem, cases, self._planned, run))
        return self._planned(problem, question, run)

    def _planned(self, problem: Problem, question: Question[Answer], run: Run) -> Answer:
        without = self.settings["without"].split("+")
        winner = follow(plan_for(problem, question, run), problem, question, run, without)
        run.report(Credited(winner.solver))
        answer: Answer = winner.answer
        return answer

    def needs_worker(self, problem: Problem, question: Question[Any]) -> bool:
        if not isinstance(problem, Instance):
            return True
        if isinstance(question, Count) and not question.maximal:
            return not counting.is_tiny(Survey(problem))
        return not (question == Solve() and Survey(problem).is_easy)

    def wants_presolve(self, instance: Instance, question: Question[Any]) -> bool:
        if isinstance(question, Count):
            return counting.presolve_pays(Survey(instance), question)
        if isinstance(question, Estimate):
            return counting.presolve_pays(Survey(instance), question.as_count)
        if isinstance(question, Solve):
            return solving.presolve_pays(Survey(instance), is_plain_solve=question == Solve())
        return True


SOLVER = Auto
