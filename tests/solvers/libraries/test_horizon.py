from random import Random

import numpy as np
import pytest
from instances_for_tests import ask, bar_region

import tilesat
from tilesat import Board, Declined, generate
from tilesat.algorithms.horizon import sweep
from tilesat.encodings.cnf import Cnf
from tilesat.model.questions import Count, Solve


def chain(more_clauses):
    """Eight variables, one to a band, that are all alike."""
    cnf = Cnf(8)
    for variable in range(1, 8):
        cnf.add([variable, -(variable + 1)])
        cnf.add([-variable, variable + 1])
    for clause in more_clauses:
        cnf.add(clause)
    return cnf


@pytest.mark.parametrize(("last", "model"), [(8, list(range(1, 9))), (-8, [])])
def test_a_sweep_backs_up_as_far_as_it_must(last, model):
    cnf = chain([[last]])
    swept = sweep(cnf, np.arange(9), 8, 1000, lambda **_: None)
    assert swept.model.tolist() == model


def test_a_sweep_knows_when_there_is_no_model():
    swept = sweep(chain([[1], [-8]]), np.arange(9), 8, 1000, lambda **_: None)
    assert swept.is_refuted and swept.model is None


@pytest.mark.parametrize("bars", [(3, 3), (2, 3), (4, 2), (2, 2)])
def test_it_tiles_the_small_regions_that_the_profile_dp_can_and_no_others(bars):
    seen = set()
    for seed in range(8):
        moved = bar_region(Random(seed), 9, *bars, bars=150, moved=seed % 2)
        for region in moved, generate("perturbed", 12, seed, bars=bars, density=0.1):
            is_tileable = ask(region, Count(), "profile").count > 0
            try:
                result = ask(region, Solve(), "horizon")
            except Declined:
                assert not is_tileable
            else:
                assert result.status == ("tileable" if is_tileable else "untileable")
            seen.add(is_tileable)
    assert seen == {True, False}


@pytest.mark.parametrize("board", ["1x3", "1x4", "2x6", "7x1", "2x2", Board((1, 1), [(0, 0)])])
def test_boards_too_thin_for_a_block(board):
    region = tilesat.load(board)
    assert ask(region, Solve(), "horizon").status == ask(region, Solve(), "dlx").status


def test_sweeps_that_run_out_turn_and_grow_until_one_tiles(monkeypatch):
    monkeypatch.setattr("tilesat.solvers.libraries.horizon._FIRST_BUDGET", 20)
    monkeypatch.setattr("tilesat.solvers.libraries.horizon._BUDGET_GROWTH", 4)
    region = generate("spaced", 48, 1)
    result = ask(region, Solve(), "horizon")
    directions = [step.name.split(",")[0] for step in result.steps if "heights" in step.name]
    assert directions[:2] == ["down", "right"]
    assert tilesat.verify(region, result)


def test_it_gives_up_once_every_window_is_refuted():
    with pytest.raises(Declined, match="cannot tell whether there is another"):
        tilesat.solve(generate("spaced", 27, 101), solver="horizon")


def test_it_keeps_to_a_budget_of_conflicts():
    result = tilesat.solve(generate("spaced", 72, 114), solver="horizon", conflicts=100)
    assert result.status == "unknown"
