from random import Random

import numpy as np
import pytest
from instances_for_tests import ask, bar_region

import tilesat
from tilesat import Board, Declined, generate
from tilesat.algorithms.widening import turns_with_guesses
from tilesat.encodings.cnf import Cnf
from tilesat.model.questions import Count, Solve


def decided(n_variables, clauses, guesses):
    cnf = Cnf(n_variables)
    for clause in clauses:
        cnf.add(clause)
    *earlier, last = turns_with_guesses(cnf, np.array(guesses, int), 0)
    assert last.is_final
    return last.model, len(earlier)


def test_the_boldest_guesses_of_a_core_go_and_all_others_hold():
    one_of_these_fails = [-variable for variable in range(1, 101)]
    others_are_free = list(range(101, 121))
    model, n_cores = decided(120, [one_of_these_fails, others_are_free], range(1, 121))
    assert n_cores == 1
    assert (model[:65] > 0).all() and (model[100:] > 0).all()
    assert (model[65:100] < 0).any()


def test_wrong_guesses_do_not_refute():
    model, _ = decided(2, [[-1], [-2]], [1, 2])
    assert model.tolist() == [-1, -2]


@pytest.mark.parametrize("guesses", [[], [1], [-2, 1]])
def test_a_formula_without_a_model_is_refuted_whatever_is_guessed(guesses):
    model, _ = decided(2, [[1, 2], [1, -2], [-1, 2], [-1, -2]], guesses)
    assert model is None


@pytest.mark.parametrize("bars", [(3, 3), (2, 3), (4, 2), (2, 2)])
def test_it_agrees_with_the_profile_dp(bars):
    seen = set()
    for seed in range(8):
        moved = bar_region(Random(seed), 9, *bars, bars=150, moved=seed % 2)
        for region in moved, generate("perturbed", 12, seed, bars=bars, density=0.1):
            is_tileable = ask(region, Count(), "profile").count > 0
            result = ask(region, Solve(), "widening")
            assert result.status == ("tileable" if is_tileable else "untileable")
            seen.add(is_tileable)
    assert seen == {True, False}


@pytest.mark.parametrize("board", ["1x3", "1x4", "2x6", "7x1", "2x2", Board((1, 1), [(0, 0)])])
def test_boards_too_thin_for_a_block(board):
    region = tilesat.load(board)
    assert ask(region, Solve(), "widening").status == ask(region, Solve(), "dlx").status


def test_it_agrees_with_the_plain_cnf_where_the_window_has_to_widen():
    after_widening = set()
    for seed in range(100, 125):
        region = generate("spaced", 24, seed, density=0.04)
        result = ask(region, Solve(), "widening")
        assert result.status == tilesat.solve(region, solver="sat").status
        if result.stats.get("widenings"):
            after_widening.add(result.status)
    assert after_widening == {"tileable", "untileable"}


def test_it_keeps_to_a_budget_of_conflicts():
    result = tilesat.solve(generate("spaced", 72, 114), solver="widening", conflicts=100)
    assert result.status == "unknown"


def test_it_declines_after_its_own_most_conflicts():
    with pytest.raises(Declined, match="no answer in"):
        tilesat.solve(generate("spaced", 72, 114), solver="widening:max_conflicts=100")
