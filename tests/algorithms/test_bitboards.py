"""The parts of the bitboard searches that small random instances do not reach."""

import itertools

import pytest

import tilesat
from tilesat import Board, Piece

#: Its second cell lies 64 cells after the first, and so in the window's upper half.
FAR = Piece("far", [(0, 0), (0, 64)], turn="fixed")


@pytest.mark.parametrize(
    ("board", "pieces"),
    [
        ("1x70", [FAR, "I1:0-3,I31"]),
        ("1x67", "I64:1,I1"),
        ("9x9", "I5,I4,3x3:1"),
        ("3x4x4", "I4,2x2x2:1"),
        ("3x23", "I3,X5:1,U5:2"),
        (Board((3, 4, 4), optional=[(0, 0, 0)]), "C4-3:1,2x2x2:1,I4"),
    ],
)
def test_wide_windows_agree_with_dancing_links(board, pieces):
    options = {"solver": "bitboard", "presolve": False}
    count = tilesat.count(board, pieces, solver="dlx", presolve=False).count
    assert count == tilesat.count(board, pieces, **options).count
    assert count == tilesat.count(board, pieces, jobs=2, **options).count
    listed = itertools.islice(tilesat.tilings(board, pieces, **options), 300)
    assert len({tuple(sorted(tiling)) for tiling in listed}) == min(count, 300)


def test_more_items_than_a_vector_has_lanes():
    assert tilesat.count("4x5x5", "1x5x5:1/fixed,3x5x5:1/fixed", solver="bitboard").count == 2
    slabs = "1x5x5:1,2x5x5:1,1x2x5:1,1x3x5:1"
    counts = {tilesat.count("4x5x5", slabs, solver=name).count for name in ("bitboard", "dlx")}
    assert counts == {24}
