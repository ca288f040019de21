"""Estimates, marginals, backbones and samples, as users ask for them."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from instances_for_tests import ask, bar_region
from scipy import stats
from stunts import at_any_speed

import tilesat
from tilesat import Board, Estimated, Instance, Marginals, Piece, Tile
from tilesat.algorithms.kasteleyn import chances
from tilesat.runtime.events import Approximated
from tilesat.solvers.native import thinned
from tilesat.solvers.native.determinant import DeterminantSolver

#: OEIS A139772.
BARS_ON_15X15 = 67433401509980
NARROW = "thinned:width=16"


def covers(result, count):
    low, high = result.interval
    return low <= math.log10(count) <= high


def aztec_diamond(order):
    offsets = np.abs(np.arange(2 * order) - order + 0.5)
    return Instance(Board.from_grid(offsets[:, None] + offsets <= order), "I2")


def side_by_side(*sides):
    """Return squares with a column of holes between each two."""
    grid = np.zeros((max(sides), sum(sides) + len(sides)), bool)
    left = 0
    for side in sides:
        grid[:side, left : left + side] = True
        left += side + 1
    return Instance(Board.from_grid(grid), "I3")


def test_intervals_cover_a_published_count():
    results = [tilesat.estimate("15x15", solver=NARROW, error=0.3, seed=seed) for seed in range(20)]
    assert all(result.status == "estimated" and result.error <= 0.3 for result in results)
    assert sum(covers(result, BARS_ON_15X15) for result in results) >= 18
    assert len({result.log10 for result in results}) == 20


def test_a_seed_gives_the_same_estimate_on_any_cores(scheduler):
    alike = {"solver": NARROW, "error": 0.5, "seed": -5}
    places = [{}, {"jobs": 2}, {"scheduler": scheduler}]
    assert len({tilesat.estimate("15x15", **alike, **place).interval for place in places}) == 1


@pytest.mark.parametrize("solver", ["auto", "thinned", "dlx", "sat"])
def test_a_count_that_turns_up_is_exact(solver):
    assert tilesat.estimate("6x6", solver=solver).count == 64


@pytest.mark.parametrize("seed", [7, 26])
def test_sweeps_that_die_are_helped_by_the_backbone(seed, monkeypatch):
    monkeypatch.setattr(thinned, "_NARROW", 0)
    monkeypatch.setattr(thinned, "_STATES_A_CONFLICT", 1)
    instance = tilesat.generate("spaced", 21, seed, density=0.04)
    result = ask(instance, tilesat.Estimate(0.5, seed=1), "thinned:width=2")
    count = tilesat.count(instance).count
    assert result.stats["probes"] > 0 and count > 0
    assert result.count == count if result.status == "counted" else not result.contradicts(count)


def test_a_region_without_tilings_has_the_count_0():
    assert tilesat.estimate(tilesat.generate("twisted", 48, 1)).count == 0
    twisted = tilesat.generate("twisted", 15, 1)
    assert tilesat.estimate(twisted, solver="thinned", presolve=False).count == 0


def test_the_errors_of_parts_add_up_to_no_more_than_was_asked():
    result = tilesat.estimate(side_by_side(15, 15, 3, 18), solver=NARROW, error=0.3, seed=1)
    assert result.error <= 0.3
    assert covers(result, BARS_ON_15X15**2 * 2 * tilesat.count("18x18").count)


@at_any_speed
def test_a_limit_leaves_a_wider_interval(scale):
    result = tilesat.estimate(side_by_side(15, 18), solver=NARROW, error=1e-6, timeout=2 * scale)
    assert (result.status, result.cause) == ("estimated", "time")
    assert not result.contradicts(BARS_ON_15X15 * tilesat.count("18x18").count)


@at_any_speed
def test_without_an_interval_there_is_a_lower_bound(scale):
    result = tilesat.estimate("60x60", solver="thinned:max_width=8", timeout=3 * scale, seed=1)
    assert result.status == "unknown" and result.at_least is not None
    assert 10**100 < result.at_least < 10**245  # The count is about 10^241.


class Fickle(tilesat.Solver):
    name = "fickle"
    questions = frozenset({"estimate"})

    def estimate(self, instance, question, run):
        run.report(Approximated(Estimated(2.0, (1.0, 3.0))))
        run.report(Approximated(None))
        raise MemoryError


def test_an_interval_that_is_taken_back_is_not_given():
    assert tilesat.estimate("6x6", solver=Fickle()).status == "unknown"


class Tiring(tilesat.Solver):
    """Gives a rough estimate, then a close one, and runs out of memory on the third question."""

    name = "tiring"
    questions = frozenset({"estimate"})
    asked = 0

    def estimate(self, instance, question, run):
        self.asked += 1
        if self.asked < 3:
            margin = math.log10(1 + question.error) / 2
            return Estimated(2.0, (2 - margin, 2 + margin))
        run.report(Approximated(None))
        raise MemoryError


def test_a_rough_estimate_of_a_part_stands_until_there_is_a_closer_one():
    result = tilesat.estimate(side_by_side(6, 9), solver=Tiring())
    assert (result.log10, result.cause) == (4.0, "memory")


def test_negative_weights_and_bad_errors_are_refused():
    with pytest.raises(tilesat.Declined, match="negative weights"):
        tilesat.estimate("2x2", [Piece("dot", [(0, 0)], weight=-1)], weighted=True)
    for error in 0, -1, math.nan:
        with pytest.raises(tilesat.InputError, match="error"):
            tilesat.estimate("2x2", error=error)


def test_an_exact_cover_is_estimated_too(tmp_path):
    tilesat.export("15x15", to="dlx", path=tmp_path / "bars.dlx")
    options = {"solver": NARROW, "error": 0.3}
    results = [tilesat.estimate(tmp_path / "bars.dlx", seed=seed, **options) for seed in range(10)]
    assert sum(covers(result, BARS_ON_15X15) for result in results) >= 8


def test_crosscheck_holds_an_estimate_to_the_count():
    result = tilesat.crosscheck("15x15", solvers=["profile", NARROW], timeout=600)
    assert result.status == "agree" and list(result.to_json()["estimates"]) == [NARROW]
    assert replace(result, counts={"profile": 2 * BARS_ON_15X15}).status == "disagree"
    assert replace(result, counts={"profile": 0}).status == "disagree"


# Marginals and backbones.


def test_estimated_marginals_are_within_their_error():
    exact = tilesat.marginals("12x12")
    rough = tilesat.marginals("12x12", solver=NARROW, error=0.1, seed=1)
    assert (exact.status, rough.status) == ("exact", "estimated")
    assert list(exact.placements) == list(rough.placements)
    assert 0 < np.abs(exact.p - rough.p).max() <= rough.error <= 0.1


@pytest.mark.parametrize("seed", range(6))
def test_the_inverse_matrix_agrees_with_the_sweep(seed):
    instance = bar_region(Random(seed), 12, 2, 2, bars=400)
    by_matrix, by_sweep = ({"solver": s, "presolve": False} for s in ("determinant", "profile"))
    expected = tilesat.marginals(instance, **by_sweep).p
    assert tilesat.marginals(instance, **by_matrix).p == pytest.approx(expected, abs=1e-9)
    assert (
        tilesat.backbone(instance, **by_matrix).never
        == tilesat.backbone(instance, **by_sweep).never
    )


def test_the_corner_of_an_aztec_diamond_is_frozen():
    order = 40  # Of all its tilings, one in 2^order lacks the flat domino at the top.
    shares = tilesat.marginals(aztec_diamond(order)).by_tile()
    upright = Tile("I2", [(0, order - 1), (1, order - 1)])
    assert shares[upright] == pytest.approx(2.0**-order, rel=1e-3, abs=0)
    assert shares[Tile("I2", [(order, order - 1), (order, order)])] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_backbones_by_sat_agree_with_the_sweep(seed):
    instance = tilesat.generate("planted", 15, seed, density=0.08)
    found = [
        tilesat.backbone(instance, solver=s, presolve=False) for s in ("profile", "height", "sat")
    ]
    assert len({(each.always, each.never) for each in found}) == 1
    assert 0 < found[0].share < 1


class Lopsided(tilesat.Solver):
    name = "lopsided"
    questions = frozenset({"marginals", "backbone"})

    def marginals(self, instance, question, run):
        tiles = tilesat.placements(instance).all_tiles
        return Marginals(tiles, np.full(len(tiles), 0.4))

    def backbone(self, instance, question, run):
        tiles = tilesat.placements(instance).all_tiles
        return tilesat.Backbone.among(tiles, in_every=np.arange(4) == 0, in_any=np.ones(4, bool))


@pytest.mark.parametrize("question", [tilesat.marginals, tilesat.backbone])
def test_impossible_answers_are_caught(question):
    with pytest.raises(tilesat.WrongAnswer, match=r"cell \[0, 0\]"):
        question("2x2", "I2", solver=Lopsided())


# Samples.


def is_uniform(drawn, count):
    times = list(Counter(drawn).values())
    return len(times) == count and stats.chisquare(times).pvalue > 1e-3


@pytest.mark.parametrize(
    ("board", "largest_uncut"), [(Board((7, 3), [(3, 1), (0, 0), (0, 1)]), 100), (Board((6, 2)), 2)]
)
def test_dominoes_are_drawn_uniformly(board, largest_uncut, monkeypatch):
    monkeypatch.setattr(chances, "_SMALL_BLOCK", largest_uncut)
    instance = Instance(board, "I2")
    count = tilesat.count(instance).count
    drawn = DeterminantSolver().sample(instance, tilesat.Sample(15 * count, 1), tilesat.Run())
    assert count > 10 and is_uniform(drawn, count)


def test_large_domino_samples_follow_the_marginals():
    instance = aztec_diamond(12)
    shares = tilesat.marginals(instance).by_tile()
    uses = Counter(tile for tiling in tilesat.sample(instance, n=40, seed=1) for tile in tiling)
    tails = [stats.binomtest(uses[tile], 40, p).pvalue for tile, p in shares.items()]
    assert min(tails) > 0.001 / len(tails)


def test_approximate_samples_are_as_near_to_uniform_as_they_say():
    solver = "thinned:width=2,distance=0.2"
    drawn = list(tilesat.sample("6x6", n=1000, seed=1, approximate=True, solver=solver))
    shares = np.array(list(Counter(drawn).values())) / len(drawn)
    assert len(shares) == 64 and 0 < drawn[0].distance <= 0.2
    noise = 0.1  # So many uniform draws are this far off on average.
    assert np.abs(shares - 1 / 64).sum() / 2 < drawn[0].distance + noise


def test_approximate_samples_are_exact_where_they_can_be():
    drawn = list(tilesat.sample("3x12", n=500, seed=1, approximate=True, solver="thinned"))
    assert not isinstance(drawn[0], tilesat.NearlyUniform) and is_uniform(drawn, 60)
    with pytest.raises(tilesat.Declined, match="--approximate"):
        list(tilesat.sample("6x6", solver="thinned"))


class Stalling(tilesat.Solver):
    """Finds a tiling of whatever it is given, and then runs out of memory."""

    name = "stalling"
    questions = frozenset({"marginals", "backbone"})

    def marginals(self, instance, question, run):
        run.found(1)
        raise MemoryError

    backbone = marginals


@pytest.mark.parametrize("ask", [tilesat.marginals, tilesat.backbone])
def test_a_tiling_of_one_part_is_no_bound_for_the_whole(ask):
    assert ask("##.###\n##.###\n", "I2", solver=Stalling()).at_least is None
    assert ask("2x3", "I2", solver=Stalling()).at_least == 1
