"""The statistics, on synthetic logs whose truth is known.

Each share is over a fixed set of trials, and its bound is some three standard errors from the
level.
"""

import numpy as np
import pytest
from scipy import stats
from stunts import made_up

import tilesat
from tilesat.experiments.analysis import inference
from tilesat.experiments.analysis.growth import censored_line

LIMIT = 10


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(inference, "_RESAMPLES", 999)


def times(rng, factors, instances=30, seeds=2):
    """Log-normal times, by strategy, instance and seed. Instances differ more than seeds do."""
    hardness = rng.normal(0, 1.2, (instances, 1))
    suiting = rng.normal(0, 0.4, (len(factors), instances, 1))
    luck = rng.normal(0, 0.4, (len(factors), instances, seeds))
    return np.reshape(factors, (-1, 1, 1)) * np.exp(hardness + suiting + luck)


def true_par2(factor):
    spread = stats.lognorm(np.sqrt(1.2**2 + 2 * 0.4**2), scale=factor)
    return spread.expect(ub=LIMIT) + 2 * LIMIT * spread.sf(LIMIT)


def log_of(table, **fields):
    return [
        made_up(f"i{i}", "abcdefgh"[s], time if time <= LIMIT else "timeout", seed=seed)
        | {name: values[i] for name, values in fields.items()}
        for (s, i, seed), value in np.ndenumerate(table)
        for time in [float(value)]
    ]


def test_intervals_cover_the_truth_and_a_real_difference_is_found():
    rng, a, b = np.random.default_rng(1), true_par2(1), true_par2(2.5)
    scores, ratios, found = [], [], []
    for _ in range(150):
        report = tilesat.report(log_of(times(rng, [1, 2.5])))
        for score in report.ranking:
            scores.append(score.interval[0] <= {"a": a, "b": b}[score.solver] <= score.interval[1])
        [pair] = report.comparisons
        ratios.append(pair.interval[0] <= (a / b if pair.a == "a" else b / a) <= pair.interval[1])
        found.append(pair.verdict == "a is better")
    assert 0.9 <= np.mean(scores) <= 0.99 and 0.89 <= np.mean(ratios) <= 0.995
    assert np.mean(found) > 0.9


@pytest.mark.parametrize(("instances", "strategies"), [(8, 2), (30, 5), (400, 4), (30, 20)])
def test_equal_strategies_are_seldom_called_different(instances, strategies):
    rng, alarms = np.random.default_rng(2), []
    pairs = np.triu_indices(strategies, 1)
    for _ in range(150):
        table = times(rng, [1] * strategies, instances)
        totals = np.where(table > LIMIT, 2 * LIMIT, table).sum(axis=2)
        alarms.append(inference.holm(inference._p_values(totals, *pairs)).min() < 0.05)
    assert np.mean(alarms) <= 0.1


def test_a_close_score_is_no_clear_difference():
    report = tilesat.report(log_of(times(np.random.default_rng(3), [1, 1.02])))
    assert "no clear difference" in str(report) and "winner" not in report.html()
    [pair] = report.to_json()["comparisons"]
    assert pair["interval"][0] < 1 < pair["interval"][1] and pair["p"] > 0.05
    assert pair["ratio"] == pytest.approx(report.ranking[0].par2 / report.ranking[1].par2)


def test_more_seeds_do_not_pass_for_more_instances():
    table = times(np.random.default_rng(4), [1, 1.3], instances=12, seeds=1)
    once, often = (tilesat.report(log_of(np.repeat(table, n, axis=2))) for n in (1, 20))
    assert often.ranking[0].interval == pytest.approx(once.ranking[0].interval, rel=0.02)
    assert often.comparisons[0].p == pytest.approx(once.comparisons[0].p, abs=0.01)


def test_the_exact_test_worked_out_by_hand():
    table = np.array([[1, 2, 3, 4, 5, 1], [2, 4, 6, 8, 9, 3], [1, 2, 3, 4, 5, 1]])[:, :, None]
    assert [(c.a, c.b, c.p) for c in tilesat.report(log_of(table)).comparisons] == [
        ("a", "c", 1), ("a", "b", 3 * 2 / 64), ("c", "b", 3 * 2 / 64)
    ]  # fmt: skip


def test_one_run_shows_nothing():
    report = tilesat.report(log_of(np.array([[[1]], [[5]]])))
    assert (report.ranking[0].interval, report.comparisons[0].p) == ((0, 2 * LIMIT), 1)


def test_one_instance_is_judged_by_its_seeds():
    report = tilesat.report(log_of(np.array([[[1] * 9], [[5] * 9]])))
    assert report.comparisons[0].p == 2 / 2**9
    assert "seeds of one instance" in report.conclusion and "over the seeds" in report.method
    by_luck_alone = np.random.default_rng(6).lognormal(0, 1, (100, 2, 1, 12))
    alike = [tilesat.report(log_of(seconds)) for seconds in by_luck_alone]
    assert np.mean([each.comparisons[0].p < 0.05 for each in alike]) < 0.12


def test_the_order_of_a_log_plays_no_part():
    runs = log_of(times(np.random.default_rng(5), [1, 2], seeds=1))
    one, other = tilesat.report(runs), tilesat.report(runs[::-1])
    assert one.ranking[0].interval == other.ranking[0].interval
    assert one.comparisons == other.comparisons


def test_growth_intervals_cover_although_a_third_of_the_runs_are_cut_off():
    rng, sizes, covered, naive = np.random.default_rng(6), np.repeat(range(20, 50, 6), 15), [], []
    instances = np.arange(len(sizes)) // 3
    for _ in range(150):
        logs = 0.4 * sizes - 13 + rng.normal(0, 1.5, 25)[instances] + rng.normal(0, 1, len(sizes))
        _, (low, high), _ = censored_line(sizes, np.minimum(logs, 1.5), logs > 1.5, instances)
        covered.append(low <= 0.4 <= high)
        naive.append(np.polyfit(sizes, np.minimum(logs, 1.5), 1)[0])
    assert 0.9 <= np.mean(covered) <= 0.995 and np.mean(naive) < 0.32


def test_the_fit_is_that_of_least_squares_where_nothing_is_cut_off():
    x, y = np.arange(12.0), np.random.default_rng(7).normal(size=12) + np.arange(12)
    slope, _, intercept = censored_line(x, y, np.zeros(12, bool), np.arange(12))
    assert [slope, intercept] == pytest.approx(np.polyfit(x, y, 1), abs=1e-4)


@pytest.mark.parametrize("variable", ["size", "cells"])
def test_a_report_finds_each_strategy_s_rate(variable):
    sizes = np.arange(10, 40)
    table = 2 ** (np.outer([0.2, 0.5], sizes) - 9)[:, :, None]
    fits = tilesat.report(log_of(table, **{variable: sizes.tolist()})).growth
    assert [(fit.variable, round(fit.rate, 3), fit.cut_off) for fit in fits] == [
        (variable, 0.2, 0), (variable, 0.5, 15)
    ]  # fmt: skip


@pytest.mark.parametrize("instances", [301, 1000])
def test_a_few_time_outs_among_many_instances_raise_no_false_alarm(instances):
    rng, alarms = np.random.default_rng(8), []
    for _ in range(400):
        totals = rng.uniform(0.01, 0.02, (2, instances))
        totals[rng.integers(0, 2, 4), rng.choice(instances, 4, replace=False)] = 2 * LIMIT
        alarms.append(inference._p_values(totals, np.array([0]), np.array([1]))[0] < 0.05)
    assert np.mean(alarms) <= 0.08


def test_the_test_agrees_with_scipy_s_exact_one():
    totals = times(np.random.default_rng(9), [1, 1.5], instances=9, seeds=1)[:, :, 0]
    exact = stats.permutation_test(
        totals, lambda a, b: abs(np.sum(a - b)), permutation_type="samples", alternative="greater"
    )
    assert tilesat.report(log_of(np.minimum(totals, LIMIT)[:, :, None])).comparisons[
        0
    ].p == pytest.approx(exact.pvalue)


def test_a_difference_shows_among_more_pairs_than_resamples_could_reach():
    runs = [
        made_up(f"i{i}", f"s{s}", 0.1 + s / 10 + i / 1000) for s in range(30) for i in range(20)
    ]
    assert tilesat.report(runs).conclusion == "s0 is better than each of the others."


@pytest.mark.parametrize("instances", [10, 11])
def test_too_few_instances_are_said_to_be_so(instances):
    factors = np.geomspace(1e-7, 1, 8)
    report = tilesat.report(log_of(np.tile(factors[:, None, None], (1, instances, 1))))
    if instances == 11:
        assert report.conclusion == "a is better than each of the others."
    else:
        assert {each.verdict for each in report.comparisons} == {"too few instances"}
        assert "8 strategies take at least 11" in report.conclusion
        assert "no clear difference" not in str(report) + report.html()
