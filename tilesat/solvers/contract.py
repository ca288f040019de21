"""What a solver is."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar

from tilesat.errors import Declined, InputError
from tilesat.model import (
    Count,
    Enumerate,
    Instance,
    Optimize,
    Question,
    Sample,
    Solve,
    Tiling,
    Untileable,
)
from tilesat.plugins import PlugIn, Registry, modules_of
from tilesat.runtime.run import Run
from tilesat.settings import COMMON, Setting, spelled
from tilesat.solvers import libraries, native, programs

Counts = int | Mapping[int, int]


def _built_in() -> dict[str, Callable[[], Any]]:
    found = {"auto": lambda: import_module("tilesat.solvers.planner.auto").SOLVER}
    for package in native, libraries, programs:
        found |= modules_of(package, "SOLVER")
    return found


REGISTRY = Registry("solver", "tilesat.solvers", _built_in)


class Solver(PlugIn):
    """A method, with its settings. Subclasses declare what they do, and do it.

    Writing `tilings` is enough to solve, count and list. A solver may raise `Declined` at any
    time. It need not check its answers, watch the clock, or think of tiles placed beforehand.
    """

    _registry = REGISTRY
    #: One line for ``tilesat solvers``.
    summary: ClassVar[str] = ""
    #: The kinds of question that it answers, each by the method of that name.
    questions: ClassVar[frozenset[str]] = frozenset({"solve", "count", "tilings"})
    #: Which of weighted, maximal, distinct and by a count may ask for.
    features: ClassVar[frozenset[str]] = frozenset()
    #: The kinds of rule that it keeps, and ``bare`` if it takes an exact cover without a board.
    honours: ClassVar[frozenset[str]] = frozenset()
    #: The settings: each a `Setting`, or a bare default. Once the class is made, it holds the bare
    #: defaults, and ``declared`` holds a `Setting` for each.
    defaults: ClassVar[Mapping[str, Any]] = {}
    declared: ClassVar[Mapping[str, Setting]] = {}
    #: The setting that a bare word gives: in ``sat:glucose4``, the back end.
    main_setting: ClassVar[str | None] = None
    #: True for a solver whose counts honour ``run.checkpoint`` and ``run.scheduler``.
    shards: ClassVar[bool] = False
    #: True for a solver whose `solve` honours ``run.scheduler``.
    cubes: ClassVar[bool] = False
    #: True for a built-in solver whose work can be measured, and limited, in conflicts.
    counts_conflicts: ClassVar[bool] = False
    #: True for a solver that only chooses others, which then sign the result themselves.
    delegates: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.declared = {
            key: value
            if isinstance(value, Setting)
            else replace(cls.declared.get(key, Setting(None)), default=value)
            for key, value in cls.defaults.items()
        }
        cls.defaults = {key: setting.default for key, setting in cls.declared.items()}

    def __init__(self, **settings: Any) -> None:
        self.settings = dict(self.defaults)
        for key, value in settings.items():
            self.settings[key] = self.read_setting(key, value)

    def read_setting(self, key: str, value: Any) -> Any:
        """Return a setting's value in its proper type, or raise `InputError`."""
        if key not in self.defaults:
            known = ", ".join([*self.defaults, *COMMON])
            raise InputError(f"solver {self.name} has no setting {key!r}; it has {known}")
        return self.declared.get(key, Setting(self.defaults[key])).read(
            f"{self.name}: {key}", value
        )

    @property
    def _code(self) -> list[object]:
        """The objects whose classes do the work."""
        return [self]

    def unsupported(self, instance: Instance, question: Question) -> str | None:
        """Return why the declaration rules a question out, or ``None``."""
        if question.kind not in self.questions:
            return f"it does not {question.verb}"
        if missing := question.features - self.features:
            return f"it does not count with --{min(missing)}"
        if "bare" in (missing := instance.demands - self.honours):
            return "it needs a board"
        if missing:
            return f"it does not honour the rule {min(missing)}".replace(
                "the rule custom", "a user's rule"
            )
        return None

    def refusal(self, instance: Instance, question: Question) -> str | None:
        """Return why this solver declines, by its declaration or by `why_not`, or ``None``."""
        return self.unsupported(instance, question) or self.why_not(instance, question)

    def why_not(self, instance: Instance, question: Question) -> str | None:
        """Return why this instance is out of the solver's reach, or ``None``. It must be quick."""
        return None

    def why_no_budget(self) -> str | None:
        """Return why the solver would run on past a budget of conflicts, or ``None``."""
        return None

    def versions(self) -> dict[str, str]:
        """Return what tells apart the versions of any program that it runs on this machine."""
        return {}

    def needs_worker(self, instance: Instance, question: Question) -> bool:
        """Return false for a small job that heeds Ctrl-C and ``run.memory`` by itself."""
        return True

    def wants_presolve(self, instance: Instance, question: Question) -> bool:
        """Return false where this solver is quicker than presolve itself."""
        return True

    def tilings(self, instance: Instance, question: Enumerate, run: Run) -> Iterator[Tiling]:
        """Yield every tiling once."""
        raise NotImplementedError

    def solve(self, instance: Instance, question: Solve, run: Run) -> Tiling | Untileable:
        """Return a tiling, or say why there is none."""
        for tiling in self.tilings(instance, Enumerate(limit=1), run):
            return tiling
        return self.exhausted()

    def count(self, instance: Instance, question: Count, run: Run) -> Counts:
        """Return the number of tilings, or any number that equals it modulo ``question.mod``.

        With ``question.by``, return such a number for each number of copies of that piece.
        """
        return run.count(self.tilings(instance, Enumerate(), run))

    def sample(self, instance: Instance, question: Sample, run: Run) -> Iterator[Tiling]:
        """Yield ``question.n`` uniformly random tilings, or nothing if there are none."""
        raise NotImplementedError

    def optimize(self, instance: Instance, question: Optimize, run: Run) -> Tiling | Untileable:
        """Return a packing of least cost, or say why there is none."""
        raise NotImplementedError

    def exhausted(self) -> Untileable:
        """Return the answer for a complete search that found nothing."""
        return Untileable(f"A complete search by {self.name} found no way to place the pieces.")


def ask(solver: Solver, instance: Instance, question: Question, run: Run) -> Any:
    """Return a solver's answer, or raise `Declined` with its reason."""
    if reason := solver.refusal(instance, question):
        raise Declined(reason)
    return getattr(solver, question.kind)(instance, question, run)


def cost_bound(instance: Instance, question: Optimize) -> int:
    """Return a bound on the size of any packing's cost."""
    dearest = max((abs(question.cost(piece)) for piece in instance.pieces), default=0)
    return dearest * instance.board.area


def spelling(solver: Solver, **common: object) -> str:
    """Return the text that names a solver, with the settings that differ from its defaults."""
    own = {k: v for k, v in sorted(solver.settings.items()) if v != solver.defaults.get(k, ...)}
    parts = [str(own.pop(solver.main_setting))] if solver.main_setting in own else []
    parts += [f"{key}={spelled(v)}" for key, v in (own | common).items() if v is not None]
    return solver.name + (":" + ",".join(parts) if parts else "")
