"""The results about all tilings at once: about how many there are, and what they have in common."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tilesat.arguments import number
from tilesat.errors import InputError
from tilesat.model.arrays import Array
from tilesat.model.results import Result
from tilesat.model.tiling import Tile, Tiling

#: One in twenty of all right estimates misses the count. So an estimate is held to be wrong only if
#: it misses even with its interval stretched by this factor.
_LENIENCY = 2.0


@dataclass(frozen=True)
class Estimated(Result):
    """A count of about ``10**log10``. The 95% ``interval`` is one of ``log10`` too.

    ``cause`` names the limit that ended the run, if the interval is wider than was asked for.
    """

    status = "estimated"
    log10: float
    interval: tuple[float, float]
    cause: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        is_ordered = len(self.interval) == 2 and self.interval[0] <= self.log10 <= self.interval[1]
        if not is_ordered or not all(map(math.isfinite, self.interval)):
            raise InputError(f"{self.interval} is no interval round the estimate {self.log10}")

    @property
    def error(self) -> float:
        """The relative error: the interval is within a factor of 1 + ``error`` of the estimate."""
        low, high = self.interval
        return float(10 ** max(self.log10 - low, high - self.log10) - 1)

    @property
    def plausible(self) -> tuple[float, float]:
        """The range of ``log10`` outside of which a count refutes the estimate."""
        low, high = self.interval
        return (
            self.log10 - _LENIENCY * (self.log10 - low),
            self.log10 + _LENIENCY * (high - self.log10),
        )

    def contradicts(self, other: Estimated | int) -> bool:
        """Say whether an exact count, or another estimate, is too far off for chance to explain.

        >>> about_1000 = Estimated(3.0, (2.9, 3.1))
        >>> about_1000.contradicts(1300), about_1000.contradicts(2000)
        (False, True)
        """
        if isinstance(other, Estimated):
            other_low, other_high = other.plausible
        elif other > 0:
            other_low = other_high = math.log10(other)
        else:
            return True
        low, high = self.plausible
        return other_high < low or high < other_low

    def _answer(self) -> dict[str, Any]:
        return {"log10": self.log10, "interval": list(self.interval), "cause": self.cause}


@dataclass(frozen=True, eq=False)
class Marginals(Result):
    """The share ``p[i]`` of all tilings that use tile ``i`` of the ``placements``.

    If the shares are estimated, ``error`` is the most by which the 95% interval of any one reaches
    either way. ``cause`` names the limit that ended the run, if that is more than was asked for.
    """

    placements: Tiling
    p: Array = field(repr=False)
    error: float | None = None
    cause: str | None = None

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.p.shape != (len(self.placements),):
            raise InputError("marginals need a share for each of their placements")

    @property
    def status(self) -> str:  # type: ignore[override]
        """``"exact"``, up to the rounding of floats, or ``"estimated"``."""
        return "exact" if self.error is None else "estimated"

    def by_tile(self) -> dict[Tile, float]:
        """Return the share of each placement."""
        return dict(zip(self.placements, self.p.tolist(), strict=True))

    def _answer(self) -> dict[str, Any]:
        shares = zip(self.placements.to_json(), self.p.tolist(), strict=True)
        marginals = [tile | {"p": float(f"{p:.12g}")} for tile, p in shares]  # The rest is noise.
        return {"error": self.error, "cause": self.cause, "marginals": marginals}


@dataclass(frozen=True)
class Backbone(Result):
    """The placements that every tiling uses, those that none does, and all the others."""

    status = "tileable"
    always: Tiling
    never: Tiling
    sometimes: Tiling

    @classmethod
    def among(cls, placements: Tiling, *, in_every: Array, in_any: Array) -> Backbone:
        """Return the backbone, given two Booleans for each of the placements."""
        return cls(
            always=placements.only(np.flatnonzero(in_every)),
            never=placements.only(np.flatnonzero(~in_any)),
            sometimes=placements.only(np.flatnonzero(in_any & ~in_every)),
        )

    @property
    def share(self) -> float:
        """The share of the placements that all tilings agree on."""
        agreed = len(self.always) + len(self.never)
        return agreed / (agreed + len(self.sometimes)) if len(self.sometimes) else 1.0

    def _answer(self) -> dict[str, Any]:
        return {"always": self.always.to_json(), "never": self.never.to_json()}


class NearlyUniform(Tiling):
    """A tiling drawn at random, by chances that are an estimated ``distance`` from uniform ones.

    That is the distance in total variation: the most by which the chance of any event is off.
    """

    distance: float

    def __init__(self, tiles: Iterable[Tile], distance: float) -> None:
        super().__init__(tiles)
        self.distance = number(distance, "the distance from uniform")
