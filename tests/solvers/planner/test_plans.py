"""A plan is data, so these tests read plans without running them."""

import pytest

import tilesat
from tilesat import Count, Enumerate, Run, Solve
from tilesat.runtime.executor import Executor
from tilesat.solvers import registry
from tilesat.solvers.planner.choosing import plan_for
from tilesat.solvers.planner.following import follow
from tilesat.solvers.planner.plan import Attempt, ExistenceCheck, Race, alone, race

PROBLEMS = [
    tilesat.load("12x12", "I3"),
    tilesat.load("6x10", "pentominoes:1"),
    tilesat.load("8x8", "I2", rules="tatami"),
    tilesat.load("20x20", "3x3:2,4x5:3", gaps=True),
    tilesat.load("a b c\na\nb c\n"),
    tilesat.generate("twisted", 90, 1),
]
QUESTIONS = [Solve(), Count(), Enumerate()]


def races_in(plan):
    for stage in plan:
        if isinstance(stage, ExistenceCheck):
            yield from races_in(stage.plan)
        else:
            yield stage


def test_a_hard_region_of_bars_goes_to_belief_propagation_and_then_to_the_heights():
    *_, belief, last = plan_for(tilesat.generate("twisted", 48, 1), Solve(), Run())
    assert belief == alone("belief", sweeps=10_000)
    assert last.attempts[0] == Attempt("height", share=4, parallel=True)


@pytest.mark.parametrize(("side", "leader"), [(72, "height"), (90, "height"), (120, "belief")])
def test_on_a_wide_region_of_bars_the_flips_join_the_race(side, leader):
    *_, last = plan_for(tilesat.generate("spaced", side, 1), Solve(), Run())
    assert last.attempts[0].solver == leader
    assert "flips" in {attempt.solver for attempt in last.attempts}


def test_a_count_asks_whether_there_is_a_tiling_before_it_tries_what_is_slow():
    stages = list(plan_for(tilesat.load("60x60", "I3"), Count(), Run()))
    assert [type(stage) for stage in stages] == [Race, ExistenceCheck, Race, Race]
    assert [stage.only_for for stage in stages[2:]] == ["many", "few"]


def test_a_count_on_a_cluster_keeps_to_searches_that_split():
    run = Run(executor=Executor(scheduler="tcp://127.0.0.1:8786"))
    plan = plan_for(tilesat.load("6x10", "pentominoes:1"), Count(), run)
    assert list(plan) == [alone("bitboard"), alone("dlx")]


def test_an_exact_cover_is_listed_by_dancing_links():
    assert plan_for(PROBLEMS[4], Enumerate(), Run()) == [race(Attempt("dlx"))]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_attempt_names_a_solver_that_takes_its_settings_and_the_problem(problem, question):
    attempts = [a for stage in races_in(plan_for(problem, question, Run())) for a in stage.attempts]
    assert attempts
    for attempt in attempts:
        solver = registry.find(attempt.solver)(**attempt.settings)
        assert isinstance(problem, tilesat.Instance) or not solver.needs_board


def test_a_refusal_speaks_of_too_many_tilings_only_if_there_are():
    plan = [race(Attempt("profile", {"max_states": 1}), only_for="few")]
    with pytest.raises(tilesat.Declined, match=r"^profile: "):
        follow(plan, tilesat.load("4x4", "I2"), Count(), Run(), without=())
