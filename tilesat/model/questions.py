"""What can be asked. Each question knows the type of the answer that a solver gives to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Literal, TypeVar, get_args

from tilesat.arguments import check_fields, one_of, positive, settle, switch, text, whole
from tilesat.model.estimates import Backbone, Estimated, Marginals
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece
from tilesat.model.results import Untileable
from tilesat.model.route import Route, RouteSpec
from tilesat.model.series import Series
from tilesat.model.symmetry import Symmetry
from tilesat.model.tiling import Tiling

Goal = Literal["min-pieces", "min-weight", "max-weight", "max-cover", "min-maximal"]
Distinct = Literal["all", "rotations"]
ProofFormat = Literal["drat", "lrat"]
#: A count; or, if it is ``by`` a piece, a count for each number of copies.
Counts = int | Mapping[int, int]

Answer = TypeVar("Answer", covariant=True)


@dataclass(frozen=True)
class Question(Generic[Answer]):
    """Base of the questions."""

    #: How a solver declares that it answers the question, and the name of the method that does.
    kind: ClassVar[str]
    #: The question as a verb, such as "list tilings", for messages that refuse it.
    verb: ClassVar[str]

    @property
    def allows_gaps(self) -> bool:
        """Whether the question is about packings that may leave any cell uncovered."""
        return False

    @property
    def wants_maximal(self) -> bool:
        """Whether only packings to which no piece can be added take part."""
        return False

    def loosened(self, instance: Instance) -> Instance:
        """Return the instance with every cell optional, if the question allows gaps."""
        if not self.allows_gaps:
            return instance
        return replace(instance, board=instance.board.with_gaps())

    @property
    def features(self) -> frozenset[str]:
        """What a solver must declare, beyond ``kind``, to be asked this."""
        return frozenset()


@dataclass(frozen=True)
class Solve(Question[Tiling | Untileable]):
    """Find one tiling, or show that there is none. The pipeline adds a certificate and a core."""

    kind = "solve"
    verb = "find a tiling"
    certify: bool = False
    core: bool = False

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Prove(Question[Tiling | Untileable]):
    """Find one tiling, or a proof that there is none.

    An ``lrat`` proof is about the plain CNF, and is the refutation's ``proof``. A ``drat`` proof is
    about the solver's own formula, and is its ``certificate``. With no ``format``, either will do.
    A ``measured`` proof is checked in either format, and its size goes into the statistics.
    """

    kind = "prove"
    verb = "write proofs"
    format: ProofFormat | None = None
    measured: bool = False

    def __post_init__(self) -> None:
        one_of(self.format, "format", (None, *get_args(ProofFormat)))


@dataclass(frozen=True)
class Count(Question[Counts]):
    """Count the tilings.

    Solvers never see ``distinct``: it reaches them as one count for each symmetry, of the tilings
    that are ``fixed_by`` it. With ``by``, they return a count for each number of copies of that
    piece.
    """

    kind = "count"
    verb = "count"
    mod: int | None = None
    weighted: bool = False
    maximal: bool = False
    distinct: Distinct | None = None
    fixed_by: Symmetry | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        settle(
            self,
            mod=_modulus(self.mod),
            weighted=switch(self.weighted, "weighted"),
            maximal=switch(self.maximal, "maximal"),
        )
        one_of(self.distinct, "distinct", (None, *get_args(Distinct)))
        if self.by is not None:
            text(self.by, "by")

    @property
    def allows_gaps(self) -> bool:
        return self.maximal

    @property
    def wants_maximal(self) -> bool:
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
class Estimate(Question[int | Estimated]):
    """Estimate the count, until its 95% interval is within a relative ``error``.

    An exact count will do, so a solver that only counts is asked `as_count` instead.
    """

    kind = "estimate"
    verb = "estimate counts"
    error: float = 0.1
    seed: int = 0
    weighted: bool = False
    maximal: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        positive(self.error, "the error")

    @property
    def as_count(self) -> Count:
        """The question whose answer is estimated."""
        return Count(weighted=self.weighted, maximal=self.maximal)

    @property
    def allows_gaps(self) -> bool:
        return self.maximal

    @property
    def wants_maximal(self) -> bool:
        return self.maximal

    @property
    def features(self) -> frozenset[str]:
        return self.as_count.features


@dataclass(frozen=True)
class FindMarginals(Question[Marginals | Untileable]):
    """Find the share of the tilings that use each placement, exactly or to within ``error``.

    A solver may leave out the placements whose share is 0.
    """

    kind = "marginals"
    verb = "find marginals"
    error: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        check_fields(self)
        positive(self.error, "the error")


@dataclass(frozen=True)
class FindBackbone(Question[Backbone | Untileable]):
    """Find the placements that are in every tiling, and those that are in none."""

    kind = "backbone"
    verb = "find backbones"


@dataclass(frozen=True)
class Enumerate(Question[Iterator[Tiling]]):
    """List the tilings."""

    kind = "tilings"
    verb = "list tilings"
    limit: int | None = None
    distinct: Distinct | None = None

    def __post_init__(self) -> None:
        if self.limit is not None:
            settle(self, limit=whole(self.limit, "the limit", least=0))
        one_of(self.distinct, "distinct", (None, *get_args(Distinct)))


@dataclass(frozen=True)
class Sample(Question[Iterator[Tiling]]):
    """Draw ``n`` tilings independently: exactly uniformly, or nearly so if ``approximate``."""

    kind = "sample"
    verb = "sample"
    n: int = 1
    seed: int = 0
    approximate: bool = False

    def __post_init__(self) -> None:
        n = whole(self.n, "the number of samples", least=0)
        settle(self, n=n, seed=whole(self.seed, "the seed"))
        settle(self, approximate=switch(self.approximate, "approximate"))


@dataclass(frozen=True)
class Optimize(Question[Tiling | Untileable]):
    """Find a best packing. Every goal is the least total `cost` of the pieces used."""

    kind = "optimize"
    verb = "optimize"
    goal: Goal

    def __post_init__(self) -> None:
        one_of(self.goal, "goal", get_args(Goal))

    @property
    def allows_gaps(self) -> bool:
        return self.goal in ("max-cover", "min-maximal")

    @property
    def wants_maximal(self) -> bool:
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
class CountByLength(Question[Series]):
    """Count the tilings of the first ``step`` columns, the first twice as many, and so on."""

    kind = "series"
    verb = "count series"
    step: int = 1
    weighted: bool = False
    recurrence: bool = True

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class FindRoute(Question[Route | None]):
    """Find one route through the cells, or show that there is none."""

    kind = "find_path"
    verb = "find paths"
    spec: RouteSpec


@dataclass(frozen=True)
class CountRoutes(Question[int]):
    """Count the routes through the cells."""

    kind = "paths"
    verb = "count paths"
    spec: RouteSpec
    mod: int | None = None

    def __post_init__(self) -> None:
        settle(self, mod=_modulus(self.mod))


def _modulus(given: object) -> int | None:
    return None if given is None else whole(given, "the modulus", least=1)
