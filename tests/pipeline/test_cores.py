from dataclasses import replace

import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from instances_for_tests import ask, instances
from stunts import at_any_speed

import tilesat
from tilesat import Board, generate, load
from tilesat.model.questions import Solve
from tilesat.pipeline import cores


def requiring(instance, cells):
    board = instance.board
    optional = set(board.cells) - set(cells)
    return replace(instance, board=Board(board.size, board.holes, optional, board.wrap))


def assert_minimal(instance, result, coverable):
    core = set(result.core)
    assert result.core_minimal and core <= set(instance.board.cells) - instance.board.optional
    assert not coverable(requiring(instance, core))
    assert all(coverable(requiring(instance, core - {cell})) for cell in core)


@settings(max_examples=250)
@given(
    instance=instances(),
    presolve=st.booleans(),
    rules=st.sampled_from([(), (), (), "apart"]),
    by_sat=st.booleans(),
)
def test_a_core_cannot_be_covered_and_any_less_of_it_can(instance, presolve, rules, by_sat):
    instance = load(instance, rules=rules)
    with pytest.MonkeyPatch.context() as patch:
        if not by_sat:
            patch.setattr(cores._Oracle, "_by_sat", lambda *_: None)
        result = ask(instance, Solve(core=True), "sat", presolve)
    if result.status == "untileable":
        assert_minimal(instance, result, reference.packings)
    else:
        assert reference.packings(instance) and "core" not in result.to_json()


@pytest.mark.parametrize(
    "instance",
    [
        generate("mutilated", 12),
        generate("twisted", 15, 1),
        load("6x6", "T4"),
        tilesat.Instance(
            Board((4, 4)),
            "I2",
            placed=[("I2", [(0, 1), (1, 1)]), ("I2", [(2, 0), (2, 1)]), ("I2", [(3, 1), (3, 2)])],
        ),
    ],
)
def test_cores_of_larger_boards(instance):
    result = tilesat.solve(instance, core=True, certify=True)
    oracle = "sat:glucose4" if "twisted" in instance.name else "profile"  # That one is too wide.
    assert_minimal(instance, result, lambda each: ask(each, Solve(), oracle).status == "tileable")
    assert tilesat.verify(instance, result)


def test_the_core_of_the_mutilated_chessboard_is_one_cell_more_than_the_other_colour_has():
    core = tilesat.solve(generate("chessboard", 20), core=True).core
    assert len(core) == 199 and {(r + c) % 2 for r, c in core} == {1}


@at_any_speed
def test_a_search_that_is_cut_off_gives_its_smallest_core_and_says_so(tmp_path, scale):
    board = load("34x34", "T4")
    result = tilesat.solve(board, core=True, timeout=scale)
    assert result.status == "untileable" and result.core_minimal is False
    assert result.core and result.to_json()["core_minimal"] is False
    tilesat.draw(result, tmp_path / "core.svg")
    assert "may not be" in (tmp_path / "core.svg").read_text()


def test_a_bare_exact_cover_has_no_core(tmp_path):
    (path := tmp_path / "a.dlx").write_text("a b\na\n")
    with pytest.raises(tilesat.InputError, match="--core"):
        tilesat.solve(path, core=True)
