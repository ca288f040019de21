"""`windows`, `truncated` and `blockers`, and the race in which they take part."""

from contextlib import suppress
from dataclasses import replace

import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from instances_for_tests import instances

import tilesat
from tilesat import Declined, Optimize, Run
from tilesat.checking.tilings import fault_in
from tilesat.runtime.events import Bounded, Improved
from tilesat.solvers import registry
from tilesat.solvers.contract import ask
from tilesat.solvers.planner.standings import Settled, Standings

GOALS = ["max-cover", "min-maximal", "min-pieces", "max-weight", "min-weight"]
RULES = [[], [], ["tatami"], ["apart"], ["fault-free"]]


def packings_of(instance, goal, name, **settings):
    """Return every packing that a solver reports."""
    events = []
    question = Optimize(goal)
    solver = registry.find(name)(**settings)
    with suppress(Declined):
        ask(solver, question.loosened(instance), question, Run(report=events.append))
    return [event.solution for event in events if isinstance(event, Improved)]


@pytest.mark.parametrize(
    ("name", "settings"), [("windows", {"patience": 1}), ("truncated", {"max_width": 2})]
)
@given(instances(), st.sampled_from(GOALS), st.sampled_from(RULES))
def test_every_packing_is_sound_and_better_than_the_last(name, settings, instance, goal, rules):
    instance = replace(instance, rules=rules)
    question = Optimize(goal)
    packings = packings_of(instance, goal, name, **settings)
    for packing in packings:
        wanted = {"gaps": question.allows_gaps, "maximal": question.wants_maximal}
        assert fault_in(instance, packing, **wanted) is None
    costs = [question.total(instance, packing) for packing in packings]
    assert costs == sorted(set(costs), reverse=True)


@pytest.mark.parametrize(
    ("board", "pieces", "goal"),
    [
        ("9x9", "T4", "max-cover"),
        ("9x11", "S4", "max-cover"),
        ("7x7", "I2", "min-maximal"),
        ("7x8", "I1,O4,3x3", "min-pieces"),
        ("6x7", "X5:2,L3", "max-cover"),
        ("3x3x4", "T4", "max-cover"),
    ],
)
def test_windows_reach_the_optimum_of_a_small_board(board, pieces, goal):
    instance = tilesat.load(board, pieces)
    best = packings_of(instance, goal, "windows", patience=10)[-1]
    optimum = tilesat.optimize(instance, goal=goal, solver="profile").value
    assert reference.value(instance, reference.as_set(best), goal) == optimum


@pytest.mark.parametrize("rule", ["tatami", "apart"])
@pytest.mark.parametrize("goal", ["max-cover", "min-maximal"])
def test_windows_have_a_packing_under_a_rule(rule, goal):
    instance = tilesat.load("7x7", "T4,L3", rules=[rule])
    first, *_ = packings_of(instance, goal, "windows", patience=1)
    assert len(first) > 0
    assert fault_in(instance, first, gaps=True, maximal=goal == "min-maximal") is None


def test_a_truncated_sweep_reaches_a_published_optimum():
    instance = tilesat.load("20x20", "V5")
    best = packings_of(instance, "max-cover", "truncated", max_width=3200)[-1]
    assert 5 * len(best) == 385  # OEIS A214294


class PacksWithoutEnd(tilesat.Solver):
    """Reports a greedy packing, and spends its budget if it is let go on."""

    name = "without-end"
    questions = frozenset({"optimize"})
    features = frozenset({"maximal"})
    delegates = True

    def optimize(self, instance, question, run):
        run.improved(packings_of(instance, question.goal, "windows", patience=1)[0])
        raise tilesat.LimitReached("time")


@pytest.mark.parametrize("goal", ["max-cover", "min-maximal", "min-pieces"])
def test_a_hard_part_does_not_leave_the_others_without_a_packing(goal):
    instance = tilesat.load("##.###.##.####\n##.###.##.####", "I2")
    result = tilesat.optimize(instance, goal=goal, solver=PacksWithoutEnd())
    assert fault_in(instance, result.best, gaps=True, maximal=True) is None


def test_three_pentominoes_block_a_board_of_side_six():
    assert tilesat.optimize("6x6", "pentominoes:0-1", goal="min-maximal").value == 3


def test_only_better_packings_pass_and_one_that_meets_a_bound_ends_the_race():
    instance = tilesat.load("1x5", "I2")
    one = tilesat.Tiling([("I2", [(0, 0), (0, 1)])])
    two = tilesat.Tiling([*one, ("I2", [(0, 3), (0, 4)])])
    events = []
    run = Standings(instance, Optimize("max-cover"), Run(report=events.append)).run
    run.improved(two)
    run.improved(one)
    run.bounded(-5)
    assert events == [Improved(two), Bounded(-5)]
    with pytest.raises(Settled) as settled:
        run.bounded(-4)
    assert settled.value.packing == two


def test_a_rule_that_no_placement_can_meet_leaves_no_packing():
    instance = tilesat.load("1x5", "I1", rules="fault-free")
    assert packings_of(instance, "max-cover", "windows", patience=1) == []
