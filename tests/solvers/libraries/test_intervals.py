import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from instances_for_tests import ask

import tilesat
from tilesat import Board, Declined
from tilesat.model.questions import Solve

INTERVALS = "cpsat:formulation=intervals"
SPECS = st.tuples(
    st.sampled_from(["1x1", "1x2", "3x1", "2x2", "2x3", "1x6"]),
    st.sampled_from(["", ":1", ":2", ":0-2", ":1-"]),
    st.sampled_from(["", "/fixed"]),
)


@settings(max_examples=150)
@given(
    size=st.sampled_from([(2, 3), (3, 3), (3, 4), (2, 5)]),
    holes=st.sets(st.sampled_from([(0, 0), (1, 1), (1, 2)]), max_size=2),
    specs=st.lists(SPECS, min_size=1, max_size=3, unique_by=lambda spec: spec[0]),
    gaps=st.booleans(),
)
def test_intervals_agree_with_a_plain_search(size, holes, specs, gaps):
    board = Board(size, holes)
    instance = tilesat.Instance(board.with_gaps() if gaps else board, [*map("".join, specs)])
    expected = reference.packings(instance)
    assume(len(expected) < 5000)
    result = ask(instance, Solve(), INTERVALS)
    assert (
        reference.as_set(result.tiling) in expected if expected else result.status == "untileable"
    )


@pytest.mark.parametrize(("size", "status"), [((14, 15), "tileable"), ((13, 16), "untileable")])
@pytest.mark.parametrize("solver", [INTERVALS, "auto"])
def test_the_squares_up_to_8_need_an_area_of_210(size, status, solver):  # OEIS A038666
    squares = [f"{side}x{side}:1" for side in range(1, 9)]
    assert tilesat.solve(Board(size).with_gaps(), squares, solver=solver).status == status


@pytest.mark.parametrize(
    ("board", "pieces", "reason"),
    [
        ("2x3", "L3", "rectangles, which L3"),
        ("#?\n##\n", "I2", "all optional"),
        ("2x2x2", "I2", "flat"),
    ],
)
def test_it_says_what_it_needs(board, pieces, reason):
    with pytest.raises(Declined, match=reason):
        tilesat.solve(board, pieces, solver=INTERVALS, presolve=False)
