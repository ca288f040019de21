"""A strategy: a solver with its settings, written as one string.

The form is ``NAME[:WORD][,KEY=VALUE]...``, as in ``sat:glucose4,encoding=ladder,presolve=off``.
Every solver takes ``presolve``, ``seed`` and ``threads``.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from tilesat.arguments import check_fields, of_type
from tilesat.errors import InputError
from tilesat.runtime.run import Run
from tilesat.settings import COMMON, name_in, settings_in, spelling
from tilesat.solvers import registry
from tilesat.solvers.contract import Solver

#: The most strategies that one pattern may stand for.
_LARGEST_GRID = 100_000
_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")
#: Spaces next to a brace or a comma.
_SPACES_IN_BRACES = re.compile(r"(?<=[{,])\s+|\s+(?=[,}])")
#: Braces that hold neither a comma nor a range.
_ONE_CHOICE = re.compile(r"\{((?:(?!\.\.)[^{},])*)\}")


@dataclass(frozen=True)
class Strategy:
    """A solver, and how to run it. ``None`` leaves a choice to whoever runs it.

    >>> str(Strategy.of("sat:presolve=off:encoding=ladder,backend=glucose4"))
    'sat:glucose4,encoding=ladder,presolve=off'
    """

    solver: Solver
    presolve: bool | None = None
    seed: int | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        of_type(self.solver, Solver, "a strategy's solver", "an object of a Solver class")
        check_fields(self)
        for key, setting in COMMON.items():
            if getattr(self, key) is not None:
                setting.read(key, getattr(self, key))

    @classmethod
    def of(cls, source: str | Solver | Strategy, **settings: Any) -> Strategy:
        """Read a strategy. ``settings`` are added to a string's own, and must not clash."""
        if isinstance(source, str):
            return cls._from_text(source, settings)
        if settings:
            raise InputError(f"give {', '.join(settings)} to the solver object itself")
        return source if isinstance(source, Strategy) else cls(source)

    @classmethod
    def _from_text(cls, text: str, given: dict[str, Any]) -> Strategy:
        solver_class = registry.find(name_in(text))
        settings = settings_in(text, "solver", solver_class.main_setting)
        for key, value in given.items():
            if settings.setdefault(key, value) != value:
                raise InputError(f"in solver {text!r}, {key} is given twice")
        common = {key: COMMON[key].read(key, settings[key]) for key in COMMON if key in settings}
        own = {key: value for key, value in settings.items() if key not in COMMON}
        return cls(solver_class(**own), **common)

    def applied_to(self, run: Run) -> Run:
        """Return a run with the strategy's threads, and with its seed added to the run's."""
        seeded = replace(run, seed=(run.seed + (self.seed or 0)) % 2**31)
        return seeded.with_jobs(self.threads) if self.threads else seeded

    def __str__(self) -> str:
        """Return the string that `of` reads, with defaults left out and keys in order."""
        return spelling(self.solver, **{key: getattr(self, key) for key in COMMON})


def grid(pattern: str) -> list[str]:
    """Expand every ``{a,b}`` and ``{1..3}`` in a strategy.

    >>> grid("sat:{glucose4,minisat22},seed={1..2}")[:3]
    ['sat:glucose4,seed=1', 'sat:glucose4,seed=2', 'sat:minisat22,seed=1']
    """
    import bracex

    # Unlike a shell, take "{a, b}" for "{a,b}", and "{a}" for "a".
    tight = _INNERMOST_BRACES.sub(lambda braces: _SPACES_IN_BRACES.sub("", braces[0]), pattern)
    plain = _ONE_CHOICE.sub(r"\1", tight)
    try:
        found = bracex.expand(plain, keep_escapes=True, limit=_LARGEST_GRID)
    except bracex.ExpansionLimitException:
        raise InputError(
            f"solver {pattern!r} stands for over {_LARGEST_GRID:,} strategies"
        ) from None
    if any("{" in each or "}" in each for each in found):
        raise InputError(f"the braces in solver {pattern!r} do not pair up, or hold no range")
    return found
