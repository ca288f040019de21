"""What can be asked about an instance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Literal, get_args

from tilesat.arguments import check_fields, one_of, settle, switch, text, whole

if TYPE_CHECKING:
    from tilesat.model.instance import Instance
    from tilesat.model.piece import Piece
    from tilesat.model.route import RouteSpec
    from tilesat.model.symmetry import Symmetry
    from tilesat.model.tiling import Tiling

Goal = Literal["min-pieces", "min-weight", "max-weight", "max-cover", "min-maximal"]
Distinct = Literal["all", "rotations"]


@dataclass(frozen=True)
class Question:
    """Base of the questions. ``kind`` names the `Solver` method that answers."""

    kind: ClassVar[str]
    #: What a solver that declines the question does not do.
    verb: ClassVar[str]
    #: Whether the answer is a stream of tilings.
    streams: ClassVar[bool] = False

    @property
    def partial(self) -> bool:
        """Whether the question is about packings that may leave any cell uncovered."""
        return False

    @property
    def saturated(self) -> bool:
        """Whether only packings to which no piece can be added take part."""
        return False

    def loosened(self, instance: Instance) -> Instance:
        """Return the instance with every cell optional, if the question is `partial`."""
        return replace(instance, board=instance.board.with_gaps()) if self.partial else instance

    @property
    def features(self) -> frozenset[str]:
        """What a solver must declare, beyond ``kind``, to be asked this."""
        return frozenset()


@dataclass(frozen=True)
class Solve(Question):
    """Find one tiling, or show that there is none."""

    kind, verb = "solve", "find a tiling"
    certify: bool = False
    core: bool = False


@dataclass(frozen=True)
class Prove(Question):
    """Find one tiling, or a DRAT proof that the instance's CNF has no model."""

    kind, verb = "prove", "write proofs"


@dataclass(frozen=True)
class Certify(Prove):
    """Like `Prove`, but the proof may be about any formulation."""


@dataclass(frozen=True)
class Count(Question):
    """Count the tilings.

    Solvers never see ``distinct``: it reaches them as one count for each symmetry, of the tilings
    that are ``fixed_by`` it. With ``by``, they return a count for each number of copies of that
    piece.
    """

    kind, verb = "count", "count"
    mod: int | None = None
    weighted: bool = False
    maximal: bool = False
    distinct: Distinct | None = None
    fixed_by: Symmetry | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        settle(
            self,
            mod=None if self.mod is None else whole(self.mod, "the modulus", least=1),
            weighted=switch(self.weighted, "weighted"),
            maximal=switch(self.maximal, "maximal"),
        )
        one_of(self.distinct, "distinct", (None, *get_args(Distinct)))
        text("" if self.by is None else self.by, "by")

    @property
    def partial(self) -> bool:
        return self.maximal

    @property
    def saturated(self) -> bool:
        return self.maximal

    @property
    def features(self) -> frozenset[str]:
        asked = {
            "weighted": self.weighted,
            "maximal": self.maximal,
            "distinct": self.distinct or self.fixed_by,
            "by": self.by is not None,
        }
        return frozenset(name for name, wanted in asked.items() if wanted)

    def reduced(self, number: int) -> int:
        """Return ``number`` modulo ``mod``, if there is one."""
        return number if self.mod is None else number % self.mod


@dataclass(frozen=True)
class Enumerate(Question):
    """List the tilings."""

    kind, verb, streams = "tilings", "list tilings", True
    limit: int | None = None
    distinct: Distinct | None = None

    def __post_init__(self) -> None:
        if self.limit is not None:
            settle(self, limit=whole(self.limit, "the limit", least=0))
        one_of(self.distinct, "distinct", (None, *get_args(Distinct)))


@dataclass(frozen=True)
class Sample(Question):
    """Draw ``n`` tilings, independently and exactly uniformly."""

    kind, verb, streams = "sample", "sample", True
    n: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        n = whole(self.n, "the number of samples", least=0)
        settle(self, n=n, seed=whole(self.seed, "the seed"))


@dataclass(frozen=True)
class Optimize(Question):
    """Find a best packing. Every goal is the least total `cost` of the pieces used."""

    kind, verb = "optimize", "optimize"
    goal: Goal

    def __post_init__(self) -> None:
        one_of(self.goal, "goal", get_args(Goal))

    @property
    def partial(self) -> bool:
        return self.goal in ("max-cover", "min-maximal")

    @property
    def saturated(self) -> bool:
        return self.goal == "min-maximal"

    @property
    def sign(self) -> int:
        """The factor that turns a total cost into the goal's value."""
        return -1 if self.goal.startswith("max") else 1

    def cost(self, piece: Piece) -> int:
        """Return what one use of a piece costs."""
        if self.goal.endswith("weight"):
            return self.sign * piece.weight
        return -piece.area if self.goal == "max-cover" else 1

    def total(self, instance: Instance, tiling: Tiling) -> int:
        """Return the cost of a packing."""
        used = tiling.uses()
        return sum(self.cost(piece) * used[piece.name] for piece in instance.pieces)


@dataclass(frozen=True)
class CountByLength(Question):
    """Count the tilings of the first ``step`` columns, the first twice as many, and so on."""

    kind, verb = "series", "count series"
    step: int = 1
    weighted: bool = False
    recurrence: bool = True

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class FindRoute(Question):
    """Find one route through the cells, or show that there is none."""

    kind, verb = "find_path", "find paths"
    spec: RouteSpec


@dataclass(frozen=True)
class CountRoutes(Question):
    """Count the routes through the cells."""

    kind, verb = "paths", "count paths"
    spec: RouteSpec
    mod: int | None = None

    def __post_init__(self) -> None:
        settle(self, mod=Count(self.mod).mod)
