"""Kenyon's method, matching and the LP, against exhaustive search."""

import random

import numpy as np
import pytest
from instances_for_tests import ask, bar_region
from scipy import ndimage

import tilesat
from tilesat import Board, Declined, load
from tilesat.model.questions import Count, Solve


def has_hole(board):
    return ndimage.label(np.pad(board.grid, 1) == 0, np.ones((3, 3)))[1] > 1


@pytest.mark.parametrize(("across", "down"), [(2, 2), (2, 3), (3, 3), (4, 3)])
def test_kenyon_agrees_with_search_and_declines_holes(across, down):
    source, seen = random.Random(across * 10 + down), set()
    for _ in range(250):
        instance = bar_region(source, 7, across, down, source.choice([6, 40]), source.randrange(2))
        if has_hole(instance.board):
            with pytest.raises(Declined, match="has a hole"):
                ask(instance, Solve(), "kenyon")
            seen.add("hole")
        else:
            seen.add(status := ask(instance, Solve(), "dlx").status)
            assert ask(instance, Solve(), "kenyon").status == status
    assert seen == {"hole", "tileable", "untileable"}


def test_exits_and_boundary_words_lose_no_tiling():
    source = random.Random(5)
    for _ in range(150):
        instance = bar_region(source, 8, bars=60, moved=source.randrange(2))
        expected = ask(instance, Count(), "dlx").count
        assert ask(instance, Count(), "backtrack").count == expected
        assert ask(instance, Count(), "dlx", presolve=True).count == expected
        assert (ask(instance, Solve(), "backtrack").status == "tileable") == bool(expected)


def test_each_exit_saves_nodes():
    def nodes(settings):
        board = Board((8, 8), [(2, 2)])
        return tilesat.count(board, solver=f"backtrack:{settings}", presolve=False).stats["nodes"]

    plain = nodes("early_exit=off,kenyon=off")
    assert nodes("early_exit=off") < plain and nodes("kenyon=off") < plain


@pytest.mark.parametrize(("size", "wrap"), [((5, 6), ()), ((4, 4), (0, 1)), ((2, 3, 4), ())])
def test_matching_agrees_with_search_and_its_hall_sets_hold(size, wrap):
    source, seen = np.random.default_rng(1), set()
    for _ in range(80):
        instance = load(Board.from_grid(source.random(size) > 0.15, wrap), "I2")
        result = ask(instance, Solve(certify=True), "matching")
        seen.add(result.status)
        assert result.status == ask(instance, Solve(), "dlx").status
        assert tilesat.verify(instance, result)
    assert len(seen) == 2


def test_the_lp_refutes_or_declines():
    for pieces in ("I4", "I4,L4:0"):
        result = tilesat.solve("6x6", pieces, solver="lp:presolve=off", certify=True)
        assert result.certificate["kind"] == "weights"
    assert tilesat.solve("6x6", "I4", solver="colouring:presolve=off").status == "untileable"
    for solver in ("lp", "colouring"):
        with pytest.raises(Declined, match=f"solver {solver} declines"):
            tilesat.solve(tilesat.generate("twisted", 15, 1), solver=solver, presolve=False)
