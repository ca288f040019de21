"""A strategy: a solver with its settings, written as one string.

The form is ``NAME[:WORD][,KEY=VALUE]...``, as in ``sat:glucose4,encoding=ladder,presolve=off``.
Every solver takes ``presolve``, ``seed`` and ``threads``.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from tilesat.errors import InputError
from tilesat.model.arguments import check_fields, of_type, whole
from tilesat.solvers import registry
from tilesat.solvers.base import Solver, converted

_COMMON = {"presolve": True, "seed": 0, "threads": 1}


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
        if self.threads is not None:
            whole(self.threads, "threads", least=1)
        if self.seed is not None and not 0 <= self.seed < 2**31:
            raise InputError(f"a solver's seed is from 0 to 2^31 - 1, not {self.seed}")

    @classmethod
    def of(cls, source: str | Solver | Strategy, **settings: Any) -> Strategy:
        """Read a strategy. ``settings`` are added to a string's own, and must not clash."""
        if not isinstance(source, str):
            if settings:
                raise InputError(f"give {', '.join(settings)} to the solver object itself")
            return source if isinstance(source, Strategy) else cls(source)
        name, *rest = re.split("[:,]", source.strip(), maxsplit=1)
        kind = registry.find(name)
        for part in re.split(r",|:(?=\w+=)", rest[0]) if rest else ():
            pair = re.fullmatch(r"\s*(\w+)=(.*)", part)
            key, value = pair.groups() if pair else (kind.main_setting, part)
            if key is None or not value.strip():
                raise InputError(f"in solver {source!r}, {part!r} should be KEY=VALUE")
            if settings.setdefault(key, value.strip()) != value.strip():
                raise InputError(f"in solver {source!r}, {key} is given twice")
        common = {
            key: converted(key, settings.pop(key), default)
            for key, default in _COMMON.items()
            if key in settings
        }
        return cls(kind(**settings), **common)

    def __str__(self) -> str:
        """Return the string that `of` reads, with defaults left out and keys in order."""
        solver = self.solver
        own = {k: v for k, v in sorted(solver.settings.items()) if v != solver.defaults.get(k, ...)}
        parts = [str(own.pop(solver.main_setting))] if solver.main_setting in own else []
        for key, value in (own | {key: getattr(self, key) for key in _COMMON}).items():
            if isinstance(value, bool):
                value = "on" if value else "off"
            if value is not None:
                parts.append(f"{key}={value}")
        return solver.name + (":" + ",".join(parts) if parts else "")


def grid(pattern: str) -> list[str]:
    """Expand every ``{a,b}`` and ``{1..3}`` in a strategy.

    >>> grid("sat:{glucose4,minisat22},seed={1..2}")[:3]
    ['sat:glucose4,seed=1', 'sat:glucose4,seed=2', 'sat:minisat22,seed=1']
    """
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if braces is None:
        if "{" in pattern or "}" in pattern:
            raise InputError(f"the braces in solver {pattern!r} do not pair up")
        return [pattern]
    choices = braces[1].split(",")
    if span := re.fullmatch(r"(\d{1,9})\.\.(\d{1,9})", braces[1]):
        if not 0 <= int(span[2]) - int(span[1]) < 10_000:
            raise InputError(f"{braces[0]} in solver {pattern!r} must span 1 to 10,000 values")
        choices = [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    head, tail = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in choices for each in grid(head + choice.strip() + tail)]
