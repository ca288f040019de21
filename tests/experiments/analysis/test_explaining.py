"""Portfolios, predictors and the selector, on logs whose truth is known."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from stunts import made_up

import tilesat
from tilesat.experiments.analysis import portfolio

#: The seconds of up to four strategies on each of a few tasks. Past 10 is a time-out.
TABLES = st.integers(1, 4).flatmap(
    lambda n: st.lists(st.tuples(*[st.integers(1, 14)] * n), min_size=1, max_size=5)
)


def report_on(table):
    return tilesat.report(
        made_up(f"i{task}", "abcd"[at], seconds if seconds <= 10 else "timeout")
        for task, row in enumerate(table)
        for at, seconds in enumerate(row)
    )


def par2(table, members):
    best = [min((row["abcd".index(member)] for member in members), default=99) for row in table]
    return sum(seconds if seconds <= 10 else 20 for seconds in best) / len(table)


@given(TABLES)
def test_contributions_match_their_definitions(table):
    everyone = "abcd"[: len(table[0])]
    orders = list(itertools.permutations(everyone))
    for each in report_on(table).portfolio:
        others = everyone.replace(each.solver, "")
        assert each.marginal == pytest.approx(par2(table, others) - par2(table, everyone))
        before = [order[: order.index(each.solver)] for order in orders]
        gains = [par2(table, team) - par2(table, [*team, each.solver]) for team in before]
        assert each.shapley == pytest.approx(sum(gains) / len(orders))


@given(TABLES)
def test_the_best_portfolios_are_the_best(table):
    everyone = "abcd"[: len(table[0])]
    found = report_on(table).best_portfolios
    for size, each in enumerate(found, 1):
        best = min(par2(table, team) for team in itertools.combinations(everyone, size))
        assert (len(each.solvers), each.proved) == (size, True)
        assert each.par2 == pytest.approx(best) == par2(table, each.solvers)
    assert found[-1].par2 == pytest.approx(par2(table, everyone))


def test_a_greedy_portfolio_says_so(monkeypatch):
    table = [(4, 1, 9), (4, 9, 1)]
    assert report_on(table).best_portfolios[1].solvers == ["b", "c"]
    monkeypatch.setattr(portfolio, "_MOST_PORTFOLIOS", 1)
    report = report_on(table)
    assert [(each.par2, each.proved) for each in report.best_portfolios[:2]] == [
        (4, True), (2.5, False)
    ]  # fmt: skip
    assert "greedy" in report.markdown("best-portfolios")


def with_features(cost_of, n=80):
    """Return runs on instances with three random features, and those features."""
    random = np.random.default_rng(1)
    features = [dict(zip("xyz", random.random(3).tolist(), strict=True)) for _ in range(n)]
    runs = []
    for number, own in enumerate(features):
        for solver in "ab":
            seconds = cost_of(solver, **own) * math.exp(random.normal(0, 0.1))
            result = seconds if seconds < 10 else "timeout"
            runs.append(made_up(f"{number:03}", solver, result, features=own))
    return runs, features


def test_a_peak_predicts_as_well_as_a_slope_and_noise_does_not():
    runs, _ = with_features(lambda solver, x, y, z: 15 * math.exp(-20 * (y - 0.5) ** 2))
    peak, *others = tilesat.report(runs).predictors
    assert peak.feature == "y" and peak.r2 > 0.8 and abs(peak.rho) < 0.3
    assert [each.r2 < 0.1 for each in others] == [True, True]


def test_the_correlation_is_spearman_s():
    runs, features = with_features(lambda solver, x, y, z: 1 + x + z)
    products = [a["seconds"] * b["seconds"] for a, b in zip(runs[::2], runs[1::2], strict=True)]
    for each in tilesat.report(runs).predictors:
        expected = stats.spearmanr([own[each.feature] for own in features], products).statistic
        assert each.rho == pytest.approx(expected)


def test_a_feature_that_only_tells_the_size_says_nothing_within_one():
    random = np.random.default_rng(2)
    runs = [
        made_up(f"{n:03}", "a", size + random.random(), size=size, features={"x": size + x})
        for n, (size, x) in enumerate(zip([1, 3, 5] * 40, random.random(120).tolist(), strict=True))
    ]
    [x] = [each for each in tilesat.report(runs).predictors if each.feature == "x"]
    assert x.rho > 0.85 and abs(x.rho_within) < 0.25


def test_a_selector_learns_who_wins_where():
    runs, features = with_features(lambda solver, x, y, z: 1 if (x < 0.5) == (solver == "a") else 5)
    rows = [
        {"instance": "", "digest": f"{number:03}", "family": "", "features": own}
        | {"groups": {"mine": list(own)}, "seconds": {"mine": 0.25}}
        for number, own in enumerate(features)
    ]
    found = tilesat.report(runs, features=rows).selector
    assert found.oracle <= found.par2 < 1.3 < 2.5 < found.single_best and found.p < 0.01
    assert found.with_features == pytest.approx(found.par2 + 0.25)


def test_a_selector_gains_nothing_from_noise():
    luck = np.random.default_rng(3)
    runs, _ = with_features(lambda solver, x, y, z: luck.uniform(1, 5))
    found = tilesat.report(runs).selector
    assert found.oracle < 0.85 * found.par2 and found.interval[1] > 1


def test_without_scikit_learn_the_rest_of_the_report_stands(monkeypatch):
    monkeypatch.setattr("tilesat.experiments.analysis.selector.find_spec", lambda name: None)
    report = tilesat.report(with_features(lambda solver, x, y, z: 1 + x)[0])
    assert report.to_json()["selector"] is None and report.predictors[0].feature == "x"
    with pytest.raises(tilesat.InputError, match=r"\.\[learn\]"):
        report.markdown("selector")
