import numpy as np
import pytest
import reference
from hypothesis import assume, given
from instances_for_tests import ask, instances

import tilesat
from tilesat import Board, Declined, Piece
from tilesat.model.questions import Solve


@given(instance=instances())
def test_a_beam_that_drops_nothing_finds_a_tiling_exactly_if_there_is_one(instance):
    """So the pruning by colours and by areas never loses one."""
    expected = reference.packings(instance)
    assume(len(expected) < 400)
    try:
        result = ask(instance, Solve(), "beam")
    except Declined:
        assert not expected
    else:
        assert (
            reference.as_set(result.tiling) in expected
            if expected
            else not hasattr(result, "tiling")
        )


@pytest.mark.parametrize(
    ("board", "pieces"),
    [
        (Board.from_grid(np.tri(20, dtype=bool)), "hexominoes:1"),
        ("18x30", "pentominoes:9"),
        ("2x4x4", "tetracubes:1"),
        (Board((6, 10), wrap=[1]), "pentominoes:1"),
    ],
)
def test_it_packs_whole_sets(board, pieces):
    result = tilesat.solve(board, pieces, solver="beam:max_width=3000")
    assert result.solver.startswith("beam") and tilesat.verify(board, result, pieces)


def test_colours_rule_out_a_board_before_any_piece_is_laid():
    # The 35 hexominoes make an imbalance of 22 at most, and this board has more.
    grid = np.ones((14, 18), bool)
    grid[1::2, 1:12:2] = False
    with pytest.raises(Declined, match="width of 100,"):
        tilesat.solve(Board.from_grid(grid), "hexominoes:1", solver="beam", presolve=False)


def test_it_gives_up_at_its_width():
    with pytest.raises(Declined, match="width of 150, and cannot show"):
        tilesat.solve("14x18", "T4", solver="beam:max_width=150", presolve=False)


def test_blocks_repeat_a_smaller_box():
    hook = Piece("hook", [(0, 1), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)])
    result = tilesat.solve("36x36", hook)
    assert result.solver == "blocks" and len(result.tiling) == 216
    assert len(tilesat.solve("4x6x6", "L3", solver="blocks").tiling) == 48
    with pytest.raises(Declined, match="no smaller box"):
        tilesat.solve("5x9", "L3", solver="blocks")  # It is tileable, and prime.
