import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st
from instances_for_tests import instances

from tilesat import Tiling, load
from tilesat.checking.tilings import fault_in

ROW = [(0, 0), (0, 1)]
BELOW = [(1, 0), (1, 1)]


@pytest.mark.parametrize(
    ("pieces", "tiles", "fault"),
    [
        ("I2", [("I2", ROW)], "[1, 0] is not covered"),
        ("I2", [("I2", ROW), ("I2", ROW)], "more than once"),
        ("I2", [("I2", ROW), ("I2", [(1, 1), (1, 2)])], "[1, 2] is not a cell"),
        ("I2", [("I2", ROW), ("I2", [(-1, 0), (-1, 1)])], "[-1, 0] is not a cell"),
        ("I2", [("I2", [(0, 0), (1, 1)]), ("I2", [(0, 1), (1, 0)])], "not an allowed position"),
        ("I2", [("I2", ROW + BELOW)], "not an allowed position"),
        ("2x1/fixed", [("2x1", ROW), ("2x1", BELOW)], "not an allowed position"),
        ("I2", [("I2", ROW), ("I3", BELOW)], "no piece named 'I3'"),
        ("I2:1", [("I2", ROW), ("I2", BELOW)], "used 2 times, not exactly 1"),
        ("I2,I1:1-", [("I2", ROW), ("I2", BELOW)], "used 0 times, not at least 1"),
        ("I2", [("I2", [(0, 0, 0), (0, 0, 1)])], "3 coordinates"),
    ],
)
def test_each_kind_of_fault_is_named(pieces, tiles, fault):
    assert fault in fault_in(load("2x2", pieces), Tiling(tiles))


def test_partial_and_maximal_fills():
    instance, half = load("2x2", "I2"), Tiling([("I2", ROW)])
    assert fault_in(instance, half, gaps=True) is None
    assert "one more I2 fits" in fault_in(instance, half, maximal=True)
    assert fault_in(load("2x2", "I2:0-1"), half, maximal=True) is None


@given(instance=instances(), data=st.data())
def test_a_tile_passes_exactly_if_it_is_a_placement(instance, data):
    piece, cells = instance.pieces[0], instance.board.cells
    assume(piece.most != 0 and len(cells) >= piece.area)
    instance = type(instance)(instance.board, [piece.at_most()])
    allowed = reference.placements(instance)
    others = data.draw(st.lists(st.permutations(cells), min_size=10, max_size=10))
    for tile in [sorted(own) for _, own in allowed] + [each[: piece.area] for each in others]:
        fault = fault_in(instance, Tiling([(piece.name, tile)]), gaps=True)
        assert (fault is None) == ((piece.name, frozenset(tile)) in allowed)
