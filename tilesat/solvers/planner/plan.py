"""What a plan is: a sequence of stages, as data that can be printed and compared.

Early stages are cheap or have a budget, and hand over by declining. The last holds a complete
method. A plan is made lazily, since a later stage may take a costly look at the problem.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Attempt:
    """A solver with some settings, as an entrant in a race."""

    solver: str
    settings: Mapping[str, object] = field(default_factory=dict)
    #: Its share of the race's time. The winner is slowed by the sum of all shares over its own.
    share: float = 1
    #: Seconds for which it may wait. Each entrant costs a fork and the loading of its libraries,
    #: which a problem that the first entrant settles quickly should not pay for.
    delay: float = 0
    #: Added to the run's seed, so that a second attempt does not repeat the first.
    seed: int = 0
    #: Whether it has every core in its turn.
    parallel: bool = False
    #: In an optimisation: whether it only looks for a tiling without gaps, whatever that costs.
    any_tiling: bool = False
    #: Whether it declines in place of saying that there is no tiling.
    must_find: bool = False
    #: The seconds that it is expected to take on one core, if probes have told.
    expected: float | None = None

    def among(self, all_shares: float) -> Attempt:
        """Return the attempt as it is slowed by a race whose shares have this sum."""
        if self.expected is None:
            return self
        return replace(self, expected=self.expected * all_shares / self.share)


@dataclass(frozen=True)
class Race:
    """Some attempts, often one, of which the first to answer wins."""

    attempts: tuple[Attempt, ...]
    #: In a count, a race may be only for few tilings, or for too many to count one by one.
    only_for: Literal["few", "many"] | None = None


@dataclass(frozen=True)
class ExistenceCheck:
    """Look for one tiling by another plan. Without one, a question about all of them is settled."""

    plan: Plan
    #: Whether to bound the count from below, by cutting that tiling into patches.
    bounds_the_count: bool


Stage = Race | ExistenceCheck
Plan = Iterable[Stage]


def race(*attempts: Attempt, only_for: Literal["few", "many"] | None = None) -> Race:
    """Return the race of some attempts."""
    return Race(attempts, only_for)


def alone(solver: str, **settings: object) -> Race:
    """Return a stage that has one solver to itself."""
    return race(Attempt(solver, settings))
