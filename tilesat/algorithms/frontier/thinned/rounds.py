"""Sweeps in *rounds*, each wider than the last, and mostly in the directions that do well.

On a region with holes, one direction may need a hundred times the width of another. A poor one
nearly always comes out too low. So the directions that *lead* are the two with the highest means,
and any that come close to those. Only their sweeps are pooled. The others are tried again in every
second round, since they may yet find tilings that the leaders miss.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from tilesat.algorithms.frontier.thinned import history
from tilesat.algorithms.frontier.thinned.course import Course, log_count_in
from tilesat.algorithms.frontier.thinned.history import History
from tilesat.algorithms.frontier.thinned.kernel import SLACK, sweep
from tilesat.algorithms.frontier.thinned.pooling import Pooled, Swept
from tilesat.model.arrays import Array
from tilesat.runtime.executor import Pool
from tilesat.runtime.run import Run

T = TypeVar("T")

#: A round has so many sweeps, or one for each thread if that is more.
_SWEEPS_A_ROUND = 4
#: The factor by which each round is wider than the last.
_GROWTH = 2**0.5
#: Sweeps are forgotten once they are narrower than the latest by more than this factor.
_FORGOTTEN_BELOW = 6
#: A direction leads if its mean is within this factor of the second highest.
_CLOSE = 2


class Rounds:
    """The sweeps so far along some ``courses``. The next round has the given ``width``."""

    def __init__(
        self,
        courses: Sequence[Course],
        width: int,
        widest: float,
        seed: int,
        *,
        with_shares: bool,
        will_draw: bool,
    ) -> None:
        self.courses = courses
        self.width = width
        self._widest = widest
        self._with_shares = with_shares
        #: Whether some sweep at the last width must keep its `History`, which takes more memory.
        self._keeps_histories = with_shares or will_draw
        self._rounds_made = 0
        self._seeds = ([seed, number] for number in itertools.count())
        #: The recent sweeps.
        self._sweeps: list[Swept] = []
        #: All sweeps so far, without their shares.
        self._all_counts: list[Swept] = []

    def make_round(self, pool: Pool, run: Run) -> list[Swept]:
        """Make and return the next sweeps."""
        if self._rounds_made:
            self.width = math.ceil(_GROWTH * self.width)
        self.width = int(min(self.width, self._widest, self._widest_that_fits(pool, run)))
        tries_all = self._rounds_made % 2 == 0
        directions = range(len(self.courses)) if tries_all else self.leaders
        n_sweeps = max(_SWEEPS_A_ROUND, pool.size)
        one_sweep = _with_shares if self._with_shares else _count_alone
        parts = [
            partial(one_sweep, self.courses[direction], direction, self.width, next(self._seeds))
            for direction in itertools.islice(itertools.cycle(directions), n_sweeps)
        ]
        made = _in_order(pool, parts)
        run.record(
            thinned_sweeps=len(made),
            states=sum(each.states for each in made),
            peak_sweep_width=self.width,
        )
        self._rounds_made += 1
        recent = [each for each in self._sweeps if _FORGOTTEN_BELOW * each.width >= self.width]
        self._sweeps = recent + made
        self._all_counts += [each._replace(shares=None) for each in made]
        return made

    @property
    def leaders(self) -> list[int]:
        """The directions whose sweeps are pooled."""
        means = [
            Pooled([each for each in self._sweeps if each.direction == direction]).log_mean
            for direction in range(len(self.courses))
        ]
        second_highest = sorted(means)[-2]
        return [way for way, mean in enumerate(means) if mean >= second_highest - math.log(_CLOSE)]

    @property
    def pooled(self) -> Pooled:
        """The mean of the recent sweeps in the leading directions."""
        leaders = self.leaders
        so_far = Pooled([each for each in self._all_counts if each.direction in leaders])
        return Pooled([each for each in self._sweeps if each.direction in leaders], so_far.log_mean)

    def draws(self, directions: Sequence[int], pool: Pool) -> Iterator[Array]:
        """Yield the options of solutions without end, each from a sweep of its own."""
        courses = itertools.cycle([self.courses[direction] for direction in directions])
        while True:
            batch = itertools.islice(zip(courses, self._seeds, strict=False), pool.size)
            drawn = _in_order(pool, [partial(_draw, way, self.width, seed) for way, seed in batch])
            yield from (options for options in drawn if options is not None)

    def _widest_that_fits(self, pool: Pool, run: Run) -> float:
        """Return the greatest width at which the sweeps take at most half of the memory."""
        if self._keeps_histories:
            each = max(map(history.bytes_a_state, self.courses))
        else:
            each = max(course.bytes_a_state for course in self.courses)
        at_a_time = pool.size if pool.shares_memory else 1
        return max(2, run.memory / (2 * SLACK * each * at_a_time))


def _in_order(pool: Pool, parts: Sequence[Callable[[], T]]) -> list[T]:
    """Return what each part gives, whichever of them ends first."""
    by_index: dict[int, T] = {}
    for news in pool.map(parts):
        by_index |= news
    return [by_index[index] for index in range(len(parts))]


def _count_alone(course: Course, direction: int, width: int, seed: Sequence[int]) -> Swept:
    offsets = course.offsets(seed)
    last, states, peak = sweep(
        course.zero, course.steps, course.origin, 0, course.n_steps, width, offsets
    )
    return Swept(direction, width, log_count_in(last), states, is_exact=peak <= SLACK * width)


def _with_shares(course: Course, direction: int, width: int, seed: Sequence[int]) -> Swept:
    made = History(course, width, seed)
    is_exact = made.peak <= SLACK * width
    shares = made.shares() if made.has_solution else None
    return Swept(direction, width, made.log_count, made.states, is_exact, shares)


def _draw(course: Course, width: int, seed: Sequence[int]) -> Array | None:
    made = History(course, width, seed)
    # The walk back needs random numbers other than those that thinned the layers.
    return made.draw(np.random.default_rng([*seed, 1])) if made.has_solution else None
