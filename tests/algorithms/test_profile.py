"""The parts of the profile DP that small random instances do not reach."""

from collections import Counter

import pytest
import reference
from hypothesis import assume, given, settings
from instances_for_tests import ask, instances
from scipy.stats import chisquare

import tilesat
from tilesat import Declined, load
from tilesat.algorithms.frontier.profile import sweep, trace
from tilesat.model.questions import Count, Enumerate, Optimize, Sample


@settings(max_examples=150)
@given(instance=instances())
def test_pruning_threads_and_recomputed_layers_change_nothing(instance):
    expected = reference.packings(instance)
    assume(len(expected) < 300)
    cover = ask(instance, Optimize("max-cover"), "profile")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_PRUNE_FROM", "_THREADS_FROM", "_LONGEST_REST"):
            patch.setattr(sweep, name, 0)
        patch.setattr(trace, "_KEPT_BYTES", 0)
        assert ask(instance, Count(), "profile", jobs=3).count == len(expected)
        listed = ask(instance, Enumerate(), "profile", jobs=2)
        again = ask(instance, Optimize("max-cover"), "profile")
    assert Counter(map(reference.as_set, listed)) == Counter(expected)
    assert getattr(again, "value", None) == getattr(cover, "value", None)


def test_a_dash_that_runs_out_of_room_hands_over(monkeypatch):
    monkeypatch.setattr(sweep, "_DASH_WORDS", 100)
    assert ask(load("6x6", "tetrominoes"), Count(), "profile").count == 178939


def test_a_frontier_of_several_words():
    # Row by row, an upright bar of 30 leaves 29 rows of 4 cells ahead.
    instance = load("62x4", "30x1/fixed,1x4/fixed")
    result = tilesat.count(instance, solver="profile:rows", presolve=False)
    assert result.stats["peak_frontier_bits"] > 100
    assert result.count == 1 + 33 + 6  # With no, one or two blocks of upright bars.


def test_counts_of_many_limbs():
    previous, current = 1, 1
    for _ in range(999):
        previous, current = current, previous + current
    assert tilesat.count("2x1000", "I2", solver="profile").count == current


@pytest.mark.parametrize(
    ("board", "pieces"), [("4x4", "I2"), ("###.##\n" * 2, "I1:0-2,I2"), ("###.###\n" * 2, "I2")]
)
def test_samples_are_uniform(board, pieces):
    instance = load(board, pieces)
    every = reference.packings(instance)
    drawn = ask(instance, Sample(60 * len(every), seed=1), presolve=True)
    times = Counter(map(reference.as_set, drawn))
    assert times.keys() == set(every)
    assert chisquare(list(times.values())).pvalue > 0.001


def test_samples_depend_on_the_seed_alone():
    def draw(seed, **options):
        return list(tilesat.sample("8x8", "I2", n=5, seed=seed, **options))

    assert draw(1) == draw(1, jobs=2) != draw(2)
    assert list(tilesat.sample("3x3", "I2", n=5)) == []


def test_a_hopeless_sweep_is_refused_with_its_width():
    with pytest.raises(Declined, match=r"frontier is 1\d\d\d cells wide"):
        tilesat.count("600x600", "I3", solver="profile", presolve=False)
    with pytest.raises(Declined, match=r"frontier of \d+ bits"):
        tilesat.count("30x30", "I3", solver="profile:max_states=1000")


@pytest.mark.parametrize("solver", ["profile", "auto"])
@pytest.mark.parametrize("presolve", [False, True])
def test_maximal_packings_when_a_piece_has_no_supply_left(solver, presolve):
    def count(instance, **flags):
        return ask(instance, Count(maximal=True, **flags), solver, presolve).count

    assert count(load("3x3", "I2,L3:0"), distinct="all") == 4
    assert count(load("3x3", "O4:0"), distinct="all") == 1
    for begun in load("1x3", "I2,L3:0"), load("A####\nAA...\n", "I3,L3:1", placed=True):
        assert count(begun) == 2
        assert ask(begun, Optimize("min-maximal"), solver, presolve).value == 1 + len(begun.placed)


@pytest.mark.parametrize(("board", "bars"), [("16x16", "I8"), ("20x20", "I10"), ("24x24", "I12")])
def test_long_keys_count_as_plain_python_does(board, bars):
    expected = tilesat.count(board, bars, solver="dictionary").count
    assert tilesat.count(board, bars, solver="profile:rows,symmetry=off").count == expected
    assert tilesat.estimate(board, bars, solver="thinned", error=1e-9).count == expected
