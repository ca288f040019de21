"""The thinned sweep: unbiased whatever it sweeps, and honest about its error."""

import math
from random import Random

import numba
import numpy as np
import pytest
from scipy import stats

import tilesat
from tilesat import Board, Estimate, Instance, Piece
from tilesat.algorithms.frontier.thinned import kernel
from tilesat.algorithms.frontier.thinned.course import Course, log_count_in
from tilesat.algorithms.frontier.thinned.history import History, bytes_a_state
from tilesat.algorithms.frontier.thinned.pooling import Pooled, Swept, lower_bound
from tilesat.algorithms.frontier.thinned.rounds import Rounds
from tilesat.cover.asking import cover_for
from tilesat.cover.sweep_placing import directions

HEAVY_SQUARE = Piece("O", [(0, 0), (0, 1), (1, 0), (1, 1)], weight=7)
WEIGHTLESS = Piece("dot", [(0, 0)], weight=0)
#: One instance for each thing that a sweep can keep in its states, with the flags of the count.
FEATURES = {
    "bars": (tilesat.load("9x9", "I3"), {}),
    "optional cells": (Instance(Board((6, 6), optional=[(0, 0), (2, 3), (5, 1)]), "L3"), {}),
    "counts": (tilesat.load("6x6", "I2,L3:2-4,I1:0-3"), {}),
    "weights": (tilesat.load("6x6", ["I2", HEAVY_SQUARE, WEIGHTLESS]), {"weighted": True}),
    "maximal": (tilesat.load("5x5", "I2"), {"maximal": True}),
    "rules": (tilesat.load("6x7", "I2", rules="fault-free"), {}),
    "three dimensions": (tilesat.load("3x3x4", "I2"), {}),
    "a torus": (Instance(Board((6, 6), wrap=(0, 1)), "I3"), {}),
}


def courses_of(instance, **flags):
    question = Estimate(**flags)
    cover = cover_for(tilesat.placements(question.loosened(instance)), question)
    weights = [piece.weight if flags.get("weighted") else 1 for piece in instance.pieces]
    with np.errstate(divide="ignore"):
        return Course.guided(cover, directions(cover), np.log(weights)[cover.kind], math.inf)


def log_count(course, width, seed):
    offsets = course.offsets([seed])
    last, _, peak = kernel.sweep(
        course.zero, course.steps, course.origin, 0, course.n_steps, width, offsets
    )
    return log_count_in(last), peak > kernel.SLACK * width


@pytest.mark.parametrize("name", FEATURES)
def test_a_sweep_is_exact_if_wide_and_unbiased_if_narrow(name):
    instance, flags = FEATURES[name]
    exact = math.log(tilesat.count(instance, solver="profile", **flags).count)
    width = 40 if instance.rules else 10  # The guess knows nothing of rules.
    for course in courses_of(instance, **flags):
        assert log_count(course, 10**6, 0) == (pytest.approx(exact), False)
        logs, were_thinned = zip(
            *(log_count(course, width, seed) for seed in range(300)), strict=True
        )
        ratios = np.exp(np.array(logs) - exact)
        assert all(were_thinned) and ratios.std() > 0
        assert abs(ratios.mean() - 1) < 4 * stats.sem(ratios) < 0.5


@pytest.mark.parametrize("side", range(61, 67))
def test_keys_that_just_fill_a_word_or_spill_over(side):
    instance = tilesat.load(f"{side}x2", "I2")
    cover = tilesat.placements(instance)
    down_the_long_side = np.lexsort(cover.cells.T)
    [course] = Course.guided(cover, [down_the_long_side], np.zeros(cover.n_options), math.inf)
    logs = [log_count(course, 2000, seed)[0] for seed in range(3)]
    assert logs == pytest.approx([math.log(tilesat.count(instance).count)] * 3, abs=1.5)


def test_the_gains_add_up_to_a_guess_that_depends_on_the_state_alone():
    [course, *_] = courses_of(tilesat.load("6x6", "I2,L3:2-4"))
    gains_of = numba.njit(lambda keys, forms, n_moves: kernel._gains(keys, forms, n_moves))
    layer = course.origin
    for step in range(course.n_steps - 1):  # The last step forgets the count of L3.
        before = layer
        layer, edges, _ = kernel.step_with_edges(
            course.zero, course.steps, before, step, 10**6, 0.0
        )
        first, end = course.steps.first_form[step : step + 2]
        first_move, end_move = course.steps.first_move[step : step + 2]
        gains = gains_of(before.keys, course.steps.forms[first:end], end_move - first_move)
        by_edge = before.log_guess[edges.parent] + gains[edges.move - first_move, edges.parent]
        assert by_edge == pytest.approx(layer.log_guess[edges.child], abs=0.02)


def test_the_guess_pays():
    instance = tilesat.load("18x18", "I3")
    cover = tilesat.placements(instance)
    blind = Course.unguided(cover.reordered(directions(cover)[0]))
    guided = courses_of(instance)[0]
    spreads = [np.std([log_count(c, 100, seed)[0] for seed in range(40)]) for c in (guided, blind)]
    assert 2 * spreads[0] < np.nan_to_num(spreads[1], nan=np.inf)


def test_flows_weighted_by_counts_are_the_marginals():
    instance = tilesat.load("6x6", "I3,L3")
    [course, *_] = courses_of(instance)
    sweeps = [History(course, 12, [seed]) for seed in range(300)]
    alive = [each for each in sweeps if each.has_solution]
    counts = np.exp([each.log_count for each in alive])
    shares = np.average([each.shares() for each in alive], axis=0, weights=counts)
    assert shares == pytest.approx(tilesat.marginals(instance, solver="dlx").p, abs=0.05)


def pooled(counts, directions=(0, 1)):
    logs = [math.log(count) if count else -math.inf for count in counts]
    ways = directions * len(counts)
    return Pooled([Swept(way, 1000, log, 0, False) for way, log in zip(ways, logs, strict=False)])


@pytest.mark.parametrize("sigma", [0.1, 0.5, 1.0])
def test_intervals_cover_the_mean_of_skewed_counts(sigma):
    random = Random(sigma)
    pools = [pooled([random.lognormvariate(0, sigma) for _ in range(24)]) for _ in range(400)]
    intervals = [pool.log_interval for pool in pools if pool.is_trusted]
    covering = [low <= sigma**2 / 2 <= high for low, high in intervals]
    assert len(covering) > 200 and np.mean(covering) >= 0.95


@pytest.mark.parametrize("counts", [[1, 1.1, 0.9], [0] * 20, [1] * 19 + [100], [1, 0, 0, 0] * 5])
def test_there_is_no_interval_if_few_sweeps_carry_the_mean(counts):
    assert not pooled(counts).is_trusted


def test_the_interval_reaches_a_direction_that_finds_more():
    _, high = pooled([1, 2] * 500).log_interval
    assert math.exp(high) == pytest.approx(2)


def test_the_interval_reaches_the_mean_of_all_sweeps_so_far():
    recent = [Swept(number % 2, 1000, 0.0, 0, False) for number in range(20)]
    _, high = Pooled(recent, log_mean_so_far=0.5).log_interval
    assert high == pytest.approx(0.5)


def test_a_lower_bound_may_have_more_digits_than_a_float():
    assert lower_bound(1000 * math.log(10) + math.log(1.0019), 1) == 5 * 10**990


def test_sweeps_that_will_be_drawn_from_leave_room_for_their_histories():
    courses = courses_of(tilesat.load("12x12", "I3"))
    run = tilesat.Run().with_memory(200_000)
    rounds = Rounds(courses, 10**6, math.inf, seed=1, with_shares=False, will_draw=True)
    with run.executor.pool() as pool:
        rounds.make_round(pool, run)
    assert rounds.width * max(map(bytes_a_state, courses)) < run.memory
