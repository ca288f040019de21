"""What a solver is: what it declares, how it declines, and how it is asked."""

from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar, cast

from tilesat.cover.named_cover import Problem
from tilesat.encodings.recipe import Recipe
from tilesat.errors import Declined, InputError
from tilesat.model import (
    Backbone,
    Count,
    CountByLength,
    CountRoutes,
    Counts,
    Enumerate,
    Estimate,
    Estimated,
    FindBackbone,
    FindMarginals,
    FindRoute,
    Instance,
    Marginals,
    Optimize,
    Prove,
    Question,
    Route,
    Sample,
    Series,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.plugins import PlugIn, is_foreign
from tilesat.runtime.run import Run
from tilesat.settings import COMMON, Configurable
from tilesat.solvers.catalogue import REGISTRY

Answer = TypeVar("Answer")


class Solver(PlugIn, Configurable):
    """A method, with its settings. Subclasses declare what they do, and do it.

    Writing `tilings` is enough to solve, count and list. A solver may raise `Declined` at any
    time. It need not check its answers, watch the clock, or think of tiles placed beforehand.
    """

    _registry = REGISTRY

    #: One line for ``tilesat solvers``.
    summary: ClassVar[str] = ""
    #: The kinds of question that it answers, each by the method of that name.
    questions: ClassVar[frozenset[str]] = frozenset({"solve", "count", "tilings"})
    #: Which of the features ``weighted``, ``maximal``, ``distinct`` and ``by`` its counts support.
    features: ClassVar[frozenset[str]] = frozenset()
    #: The kinds of rule that its answers obey.
    honours: ClassVar[frozenset[str]] = frozenset()
    #: False if it takes an exact cover that lies on no board, as a `CoverSolver` does.
    needs_board: ClassVar[bool] = True
    #: Whether it takes an exact cover that has ``colours``.
    takes_colours: ClassVar[bool] = False
    #: The kinds of question whose work it can split into parts for a cluster. If ``count`` is
    #: among them, a count can also be saved to a checkpoint.
    splits: ClassVar[frozenset[str]] = frozenset()
    #: True for a built-in solver whose work can be measured, and limited, in conflicts.
    counts_conflicts: ClassVar[bool] = False
    #: True for a solver that only chooses others, which are then credited with the answer.
    delegates: ClassVar[bool] = False

    def no_such_setting(self, key: str) -> InputError:
        known = ", ".join([*self.defaults, *COMMON])
        return InputError(f"solver {self.name} has no setting {key!r}; it has {known}")

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        """Return why it declines a question that it declares, or ``None``. It must be quick."""
        return None

    # One method for each kind of question.

    def tilings(self, instance: Instance, question: Enumerate, run: Run) -> Iterator[Tiling]:
        """Yield every tiling once."""
        raise NotImplementedError

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        """Return a tiling, or say why there is none."""
        for tiling in self.tilings(instance, Enumerate(limit=1), run):
            return tiling
        return self.exhausted()

    def prove(self, instance: Instance, question: Prove, run: Run) -> Tiling | Untileable:
        """Return a tiling, or a refutation with a proof in the format that is asked for."""
        raise NotImplementedError

    def count(self, instance: Instance, question: Count, run: Run) -> Counts:
        """Return the number of tilings, or any number that equals it modulo ``question.mod``.

        With ``question.by``, return such a number for each number of copies of that piece.
        """
        return run.count(self.tilings(instance, Enumerate(), run))

    def estimate(self, instance: Instance, question: Estimate, run: Run) -> int | Estimated:
        """Return an estimate, or the exact count. A solver that only counts need not write this."""
        raise NotImplementedError

    def marginals(
        self, instance: Instance, question: FindMarginals, run: Run
    ) -> Marginals | Untileable:
        """Return the share of the tilings that use each placement, or say why there are none."""
        raise NotImplementedError

    def backbone(
        self, instance: Instance, question: FindBackbone, run: Run
    ) -> Backbone | Untileable:
        """Return what all tilings agree on, or say why there are none."""
        raise NotImplementedError

    def sample(self, instance: Instance, question: Sample, run: Run) -> Iterator[Tiling]:
        """Yield ``question.n`` uniformly random tilings, or nothing if there are none."""
        raise NotImplementedError

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        """Return a packing of least cost, or say why there is none."""
        raise NotImplementedError

    def series(self, instance: Instance, question: CountByLength, run: Run) -> Series:
        """Return the counts for each length along the last axis."""
        raise NotImplementedError

    def paths(self, instance: Instance, question: CountRoutes, run: Run) -> int:
        """Return the number of routes, or a number that equals it modulo ``question.mod``.

        A *route* is a path or a loop. This method and `find_path` serve both.
        """
        raise NotImplementedError

    def find_path(self, instance: Instance, question: FindRoute, run: Run) -> Route | None:
        """Return a route, if there is one."""
        raise NotImplementedError

    def answer(self, problem: Problem, question: Question[Answer], run: Run) -> Answer:
        """Call the method for a question. Only `ask` does so, once the solver has not declined."""
        # A problem without a board reaches only a solver that has ``needs_board`` off, such as a
        # `CoverSolver`, whose methods take both kinds of problem.
        instance = cast(Instance, problem)
        found: object
        match question:
            case Solve():
                found = self.solve(instance, question, run)
            case Prove():
                found = self.prove(instance, question, run)
            case Count():
                found = self.count(instance, question, run)
            case Estimate():
                found = self.estimate(instance, question, run)
            case FindMarginals():
                found = self.marginals(instance, question, run)
            case FindBackbone():
                found = self.backbone(instance, question, run)
            case Enumerate():
                found = self.tilings(instance, question, run)
            case Sample():
                found = self.sample(instance, question, run)
            case Optimize():
                found = self.optimize(instance, question, run)
            case CountByLength():
                found = self.series(instance, question, run)
            case CountRoutes():
                found = self.paths(instance, question, run)
            case FindRoute():
                found = self.find_path(instance, question, run)
            case _:
                raise NotImplementedError(f"Solver.answer has no case for {question.kind}")
        return cast(Answer, found)

    def exhausted(self) -> Untileable:
        """Return the answer for a complete search that found nothing."""
        return Untileable(f"A complete search by {self.name} found no way to place the pieces.")

    # What the pipeline and experiments may ask. The defaults suit any solver.

    def needs_worker(self, problem: Problem, question: Question[Any]) -> bool:
        """Say whether the job needs a worker process, where limits are enforced from outside.

        Return false only for a small job that heeds Ctrl-C and ``run.memory`` by itself.
        """
        return True

    def wants_presolve(self, instance: Instance, question: Question[Any]) -> bool:
        """Return false where this solver is quicker than presolve itself."""
        return True

    def formula_recipe(self) -> Recipe | None:
        """Return the recipe of its CNF, if it has one. Its proofs are about that CNF."""
        return None

    def budget_obstacle(self) -> str | None:
        """Return why the solver would run on past a budget of conflicts, or ``None``."""
        return None

    def versions(self) -> dict[str, str]:
        """Return what tells apart the versions of any program that it runs on this machine."""
        return {}

    def outside_code(self) -> str | None:
        """Return a hash of any program that it runs. A run by another build does not count."""
        return None

    def code_objects(self) -> list[object]:
        """Return the objects whose classes do the work, such as the solver and its formulation.

        An experiment fingerprints their code. If any is a user's, the job always gets a worker.
        """
        return [self]


def ask(solver: Solver, problem: Problem, question: Question[Answer], run: Run) -> Answer:
    """Return a solver's answer, or raise `Declined` with its reason."""
    if reason := refusal(solver, problem, question):
        raise Declined(reason)
    return solver.answer(problem, as_posed_to(solver, question), run)


def as_posed_to(solver: Solver, question: Question[Answer]) -> Question[Answer]:
    """Return the question that a solver gets. One that does not estimate is asked to count."""
    if isinstance(question, Estimate) and question.kind not in solver.questions:
        return cast(Question[Answer], question.as_count)
    return question


def refusal(solver: Solver, problem: Problem, question: Question[Any]) -> str | None:
    """Return why a solver declines: by what it has not declared, or else by its `why_not`."""
    if reason := undeclared(solver, problem, question):
        return reason
    return solver.why_not(cast(Instance, problem), as_posed_to(solver, question))


def undeclared(solver: Solver, problem: Problem, question: Question[Any]) -> str | None:
    """Return what a question needs that the solver's class does not declare, or ``None``."""
    if as_posed_to(solver, question).kind not in solver.questions:
        return f"it does not {question.verb}"
    if missing_features := question.features - solver.features:
        return f"it does not count with --{min(missing_features)}"
    if not isinstance(problem, Instance):
        if solver.needs_board:
            return "it needs a board"
        return "it does not take colours" if problem.colours and not solver.takes_colours else None
    if missing_rules := problem.rule_kinds - solver.honours:
        rule = min(missing_rules)
        return "it does not honour " + ("a user's rule" if rule == "custom" else f"the rule {rule}")
    return None


def cost_bound(instance: Problem, question: Question[Any]) -> int:
    """Return a bound on the absolute value of any packing's cost, or 0 unless optimising."""
    if not isinstance(instance, Instance) or not isinstance(question, Optimize):
        return 0
    dearest = max((abs(question.cost(piece)) for piece in instance.pieces), default=0)
    return dearest * instance.board.area


def check_heeds_conflicts(solver: Solver, label: str, *, as_only_limit: bool) -> None:
    """Refuse a budget of conflicts that would not end the runs of a solver called ``label``."""
    if reason := solver.budget_obstacle():
        raise InputError(f"solver {label} cannot be held to --conflicts: {reason}")
    # A user's own solver may count conflicts without declaring it, so it is let through.
    may_count = solver.counts_conflicts or is_foreign(solver)
    if as_only_limit and not may_count:
        raise InputError(f"solver {label} counts no conflicts, so it needs a --timeout")
