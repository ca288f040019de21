"""Estimates, marginals and samples past the exact frontier, by the thinned profile DP."""

import itertools
import math
import random
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np

from tilesat.algorithms.frontier.profile.counting import Counting
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.values import values_to_count
from tilesat.algorithms.frontier.thinned.course import Course
from tilesat.algorithms.frontier.thinned.pooling import Pooled, Swept, lower_bound
from tilesat.algorithms.frontier.thinned.rounds import Rounds
from tilesat.cover.asking import Decodable, cover_for
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.cover.placing import cover_of
from tilesat.cover.sweep_placing import check_can_sweep, directions
from tilesat.model import (
    RULES,
    Estimate,
    Estimated,
    FindMarginals,
    Instance,
    Marginals,
    NearlyUniform,
    Question,
    Sample,
    Tiling,
    Untileable,
    two_bars,
)
from tilesat.runtime import clock
from tilesat.runtime.events import Approximated, Found
from tilesat.runtime.executor import Pool
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.contract import Solver

if TYPE_CHECKING:
    from tilesat.solvers.bases.backbone import BackboneSearch

#: Below this width, a sweep that dies has cost too little to call for a search for the backbone.
_NARROW = 500
#: That search gets one conflict for so many states of the sweeps that died.
_STATES_A_CONFLICT = 1_000
#: The sweeps start again once that search has ruled out this share of the placements more.
_WORTH_A_RESTART = 0.03
#: They start again at this fraction of the width that they had reached.
_RESTART_WIDTH = 0.25


class Thinned(Solver):
    """Sweeps again and again, ever wider, until the sweeps agree well enough."""

    name = "thinned"
    summary = "the profile DP with its layers thinned at random: unbiased estimates on wide boards"
    questions = frozenset({"estimate", "marginals", "sample"})
    features = frozenset({"weighted", "maximal"})
    honours = RULES
    needs_board = False
    splits = frozenset({"estimate", "marginals"})
    defaults: ClassVar = {
        "width": Setting(128, "the states that a layer keeps in the first sweeps", least=2),
        "max_width": Setting(
            0, "make more sweeps, and no wider, from here; 0 is no limit", least=0
        ),
        "prune": Setting(True, "if sweeps die on two bars, drop the placements that no tiling has"),
        "distance": Setting(0.1, "how far from uniform samples may be", least=0.001, most=1),
    }

    def why_not(self, instance: Instance, question: Question[Any]) -> str | None:
        if isinstance(question, Sample) and not question.approximate:
            return "its samples are only nearly uniform, so it needs --approximate"
        if self.settings["max_width"] == 1:
            return "a layer must keep at least 2 states"
        return None

    def estimate(self, instance: Instance, question: Estimate, run: Run) -> int | Estimated:
        series = _Series(instance, question, self.settings, run)
        with run.executor.pool() as pool:
            for pooled in series.until_exact(pool):
                estimate = _as_estimate(pooled) if pooled.is_trusted else None
                if estimate and estimate.error <= question.error:
                    return estimate
                run.report(Approximated(estimate))
                series.show(f"error {estimate.error:.2g}" if estimate else "no interval yet")
        return series.exact_count(weighted=question.weighted)

    def marginals(
        self, instance: Instance, question: FindMarginals, run: Run
    ) -> Marginals | Untileable:
        series = _Series(instance, question, self.settings, run)
        with run.executor.pool() as pool:
            for pooled in series.until_exact(pool):
                if not pooled.is_trusted:
                    run.report(Approximated(None))
                    series.show("no interval yet")
                    continue
                shares, error = pooled.shares()
                marginals = Marginals(series.tiles, shares, error)
                if error <= question.error:
                    return marginals
                run.report(Approximated(marginals))
                series.show(f"error {error:.2g}")
        if series.exact is None or series.exact.shares is None:
            return self.exhausted()
        return Marginals(series.tiles, series.exact.shares)

    def sample(self, instance: Instance, question: Sample, run: Run) -> Iterator[Tiling]:
        series = _Series(instance, question, self.settings, run)
        with run.executor.pool() as pool:
            for pooled in series.until_exact(pool):
                if pooled.is_trusted and pooled.distance <= self.settings["distance"]:
                    draws = series.draws(series.rounds.leaders, question.n, pool)
                    yield from (NearlyUniform(tiling, pooled.distance) for tiling in draws)
                    return
                series.show("finding a width that is enough")
            if series.exact is not None and series.exact.log_count > -math.inf:
                yield from series.draws([series.exact.direction], question.n, pool)


def _as_estimate(pooled: Pooled) -> Estimated:
    low, high = (end / math.log(10) for end in pooled.log_interval)
    return Estimated(pooled.log_mean / math.log(10), (low, high))


class _Series:
    """The rounds of sweeps for one question. They start again whenever the cover is pruned."""

    def __init__(
        self,
        problem: Problem,
        question: Estimate | FindMarginals | Sample,
        settings: dict[str, Any],
        run: Run,
    ) -> None:
        self._question = question
        self._run = run
        self._widest = settings["max_width"] or math.inf
        self._seeds = random.Random(f"{question.seed} {run.seed}")
        self._sweep_numbers = itertools.count(1)
        self._pruner = _Pruner.of(problem) if settings["prune"] else None
        #: A sweep that thinned nothing, once there is one.
        self.exact: Swept | None = None
        with run.encoding():
            self._start(cover_of(problem), settings["width"])

    def _start(self, cover: Decodable, width: int) -> None:
        self._cover = cover
        self._asked = cover_for(cover, self._question)
        self._orders = directions(self._asked)
        check_can_sweep(self._asked, self._orders[0])
        weights = [1] * len(cover.supplies)
        if "weighted" in self._question.features:
            weights = [supply.weight for supply in cover.supplies]
        log_weights = np.array([math.log(weight) if weight else -math.inf for weight in weights])
        courses = Course.guided(
            self._asked, self._orders, log_weights[cover.kind], self._run.memory
        )
        self.rounds = Rounds(
            courses,
            width,
            self._widest,
            seed=self._seeds.getrandbits(64),
            with_shares=isinstance(self._question, FindMarginals),
            will_draw=isinstance(self._question, Sample),
        )

    @property
    def tiles(self) -> Tiling:
        """The placements that are swept."""
        return cast(Placements, self._cover).all_tiles

    def until_exact(self, pool: Pool) -> Iterator[Pooled]:
        """Yield the mean after each round. End on an `exact` sweep, or a proof of no tiling."""
        while True:
            sweeps = self.rounds.make_round(pool, self._run)
            for each in sweeps:
                self._run.report(Found(lower_bound(each.log_count, next(self._sweep_numbers))))
                if each.is_exact:
                    self.exact = each
                    return
            pooled = self.rounds.pooled
            yield pooled
            if self._pruner is None or pooled.is_trusted or self.rounds.width < _NARROW:
                continue
            n_dead = sum(each.log_count == -math.inf for each in sweeps)
            wasted_states = n_dead * self.rounds.width * self._cover.n_items
            pruned = self._pruner.advance(wasted_states // _STATES_A_CONFLICT, self._run)
            if isinstance(pruned, Untileable):
                return
            if pruned is not None:
                with self._run.encoding():
                    self._start(pruned, max(2, int(_RESTART_WIDTH * self.rounds.width)))

    def exact_count(self, *, weighted: bool) -> int:
        """Make the `exact` sweep again in whole numbers. Without one, there is no tiling."""
        if self.exact is None:
            return 0
        program = Program(self._asked.reordered(self._orders[self.exact.direction]))
        values = values_to_count(program, None, weighted=weighted)
        return Counting(program, values, self._run, math.inf).total()

    def draws(self, directions: list[int], n: int, pool: Pool) -> Iterator[Tiling]:
        """Yield ``n`` tilings, from sweeps at the present width."""
        return map(self._cover.tiling, itertools.islice(self.rounds.draws(directions, pool), n))

    def show(self, state: str) -> None:
        """Report the progress."""
        self._run.progress(f"sweeps of width {self.rounds.width:,}: {state}")


class _Pruner:
    """A search for the placements of two bars that no tiling has, which is made a little at a time.

    The guess cannot see that such a placement is doomed, and so a sweep may spend itself on them.
    """

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._search: BackboneSearch | Untileable | None = None
        self._n_dropped = 0

    @classmethod
    def of(cls, problem: Problem) -> "_Pruner | None":
        """Return the search, if the problem has heights."""
        if isinstance(problem, Instance) and not problem.rules and two_bars(problem):
            return cls(problem)
        return None

    def advance(self, conflicts: int, run: Run) -> Placements | Untileable | None:
        """Search on. Return a refutation, or the placements left if those are now clearly fewer."""
        if not conflicts:
            return None
        if self._search is None:
            with clock.importing():
                from tilesat.solvers.libraries.height import HeightSolver

            self._search = HeightSolver().backbone_search(self._instance, run)
        search = self._search
        if isinstance(search, Untileable):
            return search
        search.advance(run, conflicts)
        if search.is_refuted:
            return Untileable("Glucose found that no height function belongs to a tiling.")
        n_never = int(search.never.sum())
        least_gain = 1 if search.is_done else _WORTH_A_RESTART * len(search.never)
        if n_never - self._n_dropped < least_gain:
            return None
        self._n_dropped = n_never
        return search.cover.only(np.flatnonzero(~search.never))


SOLVER = Thinned
