"""What comes back. A run that was cut off is `Unknown`, which has no ``count`` or ``value``."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

from tilesat.arguments import check_fields
from tilesat.model.board import Cell
from tilesat.model.problem import ProblemBase
from tilesat.model.proof import Proof
from tilesat.model.tiling import Tiling
from tilesat.notebook import Drawable


def digits(number: int) -> str:
    """Return a whole number in decimal, however long: ``str`` refuses past 4,300 digits."""
    # 10,000 bits are about 3,000 digits. `Decimal` has no such limit, but takes quadratic time, so
    # the longest numbers are worth the import of FLINT.
    if number.bit_length() < 10_000:
        return str(number)
    if number.bit_length() < 100_000:
        return str(Decimal(number))
    from flint import fmpz

    return str(fmpz(number))


class Step(NamedTuple):
    """One thing that was tried on the way to an answer."""

    name: str
    seconds: float
    outcome: str


@dataclass(frozen=True, kw_only=True)
class Result(Drawable):
    """What every result has.

    ``solver`` is what answered. ``seconds`` is wall-clock time, with encoding but without start-up
    and compilation. ``stats`` holds measurements, and ``steps`` says where the time went.
    ``instance`` is the `Instance` or the exact cover that was asked about.
    """

    status: ClassVar[str]
    solver: str = ""
    seconds: float = 0.0
    stats: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    steps: tuple[Step, ...] = field(default=(), repr=False, compare=False)
    instance: ProblemBase | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_fields(self)

    def _answer(self) -> dict[str, Any]:
        raise NotImplementedError

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        """Return the object that the command prints with ``--json``."""
        answer = {key: value for key, value in self._answer().items() if value is not None}
        fields = {"status": self.status, **answer}
        fields |= {"solver": self.solver, "seconds": round(self.seconds, 6)}
        if explain:
            fields |= {"plan": [step._asdict() for step in self.steps], "stats": dict(self.stats)}
        return fields


@dataclass(frozen=True)
class Tileable(Result):
    """A tiling, which has passed the checker."""

    status = "tileable"
    tiling: Tiling

    def _answer(self) -> dict[str, Any]:
        if self.instance is None:
            return {"tiling": self.tiling.to_json()}
        return self.instance.solution_to_json(self.tiling)


@dataclass(frozen=True)
class Untileable(Result):
    """There is no tiling.

    ``certificate`` is JSON data that `verify` checks. ``obstruction`` is the picture of the
    argument, where it has one: cells to point at, each with a whole-number weight.

    The cells of ``core`` cannot all be covered, even if all others are optional. If
    ``core_minimal`` is true, every proper subset of them can be covered. It is true unless a limit
    ended the search.

    ``proof`` is how a solver hands over an LRAT proof, which is too large to make text of at once.
    """

    status = "untileable"
    reason: str
    certificate: Mapping[str, Any] | None = field(default=None, repr=False)
    obstruction: Mapping[Cell, int] = field(default_factory=dict, repr=False, compare=False)
    core: tuple[Cell, ...] | None = field(default=None, repr=False)
    core_minimal: bool | None = field(default=None, repr=False)
    proof: Proof | None = field(default=None, repr=False, compare=False, kw_only=True)

    def _answer(self) -> dict[str, Any]:
        return {
            "reason": self.reason,
            "core": None if self.core is None else [*map(list, self.core)],
            "core_minimal": self.core_minimal,
            "certificate": self.certificate,
        }

    def core_in_words(self) -> str:
        """Return a sentence about the ``core``."""
        if not self.core:
            return "The core is empty: even with every cell optional, the pieces cannot be placed."
        cells = "1 cell cannot" if len(self.core) == 1 else f"{len(self.core):,} cells cannot all"
        claim = f"The core of {cells} be covered, even if every other cell is optional"
        if self.core_minimal:
            return f"{claim}, and is minimal."
        return f"{claim}. A limit ended the search, so it may not be minimal."


@dataclass(frozen=True, repr=False)
class Counted(Result):
    """A finished count; a residue, if ``mod`` is set. ``by`` splits it by a piece's copies."""

    status = "counted"
    count: int
    mod: int | None = None
    by: Mapping[int, int] | None = field(default=None, hash=False)

    def _answer(self) -> dict[str, Any]:
        by = None if self.by is None else {str(k): digits(n) for k, n in self.by.items()}
        return {
            "count": digits(self.count),
            "mod": digits(self.mod) if self.mod else None,
            "by": by,
        }

    def __repr__(self) -> str:
        mod = f", mod={digits(self.mod)}" if self.mod else ""
        return f"Counted(count={digits(self.count)}{mod}, solver={self.solver!r})"


@dataclass(frozen=True)
class Optimal(Result):
    """A packing whose ``value`` cannot be bettered."""

    status = "optimal"
    value: int
    tiling: Tiling
    goal: str | None = None

    def _answer(self) -> dict[str, Any]:
        return {"goal": self.goal, "value": self.value, "tiling": self.tiling.to_json()}


@dataclass(frozen=True)
class Unknown(Result):
    """The run was cut off by its ``"time"`` or ``"memory"`` limit, or by a ``"budget"``.

    A count may know ``at_least``. An optimisation may know its ``best`` packing, and ``bounds``
    (low, high) on the optimum, either of which can be ``None``.
    """

    status = "unknown"
    cause: str
    at_least: int | None = None
    bounds: tuple[int | None, int | None] | None = None
    best: Tiling | None = None

    def _answer(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "at_least": None if self.at_least is None else digits(self.at_least),
            "bounds": None if self.bounds is None else list(self.bounds),
            "best": None if self.best is None else self.best.to_json(),
        }


@dataclass(frozen=True)
class Verdict(Result):
    """What `verify` found. It is true if the answer is valid."""

    valid: bool
    reason: str

    @property
    def status(self) -> str:  # type: ignore[override]
        """``"valid"`` or ``"invalid"``."""
        return "valid" if self.valid else "invalid"

    def __bool__(self) -> bool:
        return self.valid

    def _answer(self) -> dict[str, Any]:
        return {"reason": self.reason}
