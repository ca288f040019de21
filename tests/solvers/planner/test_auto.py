import re

import numpy as np
import pytest
from instances_for_tests import ask

import tilesat
from tilesat import Board, Declined, Piece
from tilesat.model.questions import Count
from tilesat.solvers.planner import counting
from tilesat.solvers.planner.cases import cases_of


@pytest.mark.parametrize(
    ("board", "pieces", "solver"),
    [
        ("150x151", "I3", "kenyon"),
        (Board((120, 120), [(5, 5), (70, 71)]), "I2", "matching"),
        (tilesat.generate("planted", 60, 3), None, "belief"),
        (tilesat.generate("mutilated", 48), None, "presolve"),
    ],
)
def test_solving_goes_to_the_method_that_suits(board, pieces, solver):
    assert tilesat.solve(board, pieces).solver == solver


@pytest.mark.parametrize(
    ("board", "pieces", "solver"),
    [
        ("15x15", "I3", "profile"),
        ("30x30", "I2", "determinant"),
        ("4x15", "pentominoes:1", "bitboard"),
        ("3x3000000000", "I3", "strip"),
    ],
)
def test_counting_goes_to_the_method_that_suits(board, pieces, solver):
    assert tilesat.count(board, pieces, mod=10**9).solver == solver


def test_it_answers_without_its_favourites():
    instance = tilesat.generate("planted", 33, 1)
    result = tilesat.solve(instance, solver="auto:without=belief+sat+dlx+height")
    assert (result.status, result.solver) == ("tileable", "cpsat")
    assert {"presolve", "cpsat", "check"} <= {step.name for step in result.steps}


def test_a_vast_count_is_never_left_to_enumeration(monkeypatch):
    monkeypatch.setattr(counting, "_FIRST_STATES", 1000)
    monkeypatch.setattr(counting, "_LAST_STATES", 1000)
    with pytest.raises(Declined, match=r"too many tilings.*frontier of \d+ bits"):
        ask(tilesat.load("60x60", "I3"), Count(), presolve=True)
    assert ask(tilesat.load("9x9", "I3"), Count()).count == 37160


def test_a_strip_says_why_it_is_too_long():
    with pytest.raises(Declined, match="--mod"):
        tilesat.count("2x1000000000000", "I2")


def in_a_frame(inner, pieces, slack=0):
    """Return a board with a frame, which leaves a picture's cells and ``slack`` more columns."""
    frame = ~np.pad(tilesat.load(inner, "I2").board.grid > 0, 1)
    board = Board((frame.shape[0], frame.shape[1] + slack))
    return tilesat.Instance(board, [pieces, Piece("frame", np.argwhere(frame).tolist(), 1, 1)])


@pytest.mark.parametrize("slack", [0, 1, 2])
@pytest.mark.parametrize(
    "inner", ["4x4", "3x4", "###.\n####\n#.##", "##.##\n##.##", ".###\n####\n###."]
)
@pytest.mark.parametrize("piece", ["I2", "L3"])
def test_a_frame_is_split_into_cases_that_add_up(inner, piece, slack):
    instance = in_a_frame(inner, piece, slack)
    assert cases_of(instance, Count(), tilesat.Run())
    expected = tilesat.count(instance, solver="dlx", presolve=False).count
    assert ask(instance, Count(), presolve=False).count == expected
    assert ask(instance, Count(mod=7), presolve=False).count == expected % 7
    status = tilesat.solve(instance, presolve=False, certify=True).status
    assert status == ("tileable" if expected else "untileable")


def test_a_search_shows_how_much_time_it_has_left():
    texts = []
    tilesat.count("5x12", "pentominoes:1", progress=lambda text, done: texts.append(text))
    assert any(
        re.fullmatch(r"[\d,]+ found, (about .* left|longer than .*)", text) for text in texts
    )
