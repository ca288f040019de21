import io

import pytest

from tilesat import Board, InputError, Piece, load
from tilesat.errors import InputWarning


@pytest.mark.parametrize(
    "source",
    ["6x10", "6X10", "6\u00d710", "6*10", " 6 x 10 ", (6, 10), [6, 10], Board((6, 10))],
)
def test_ways_to_give_a_size(source):
    instance = load(source)
    assert instance.board == Board((6, 10))
    assert [piece.name for piece in instance.pieces] == ["I3"]


def test_a_long_strip_never_gets_a_grid():
    assert load("5x1000000000000000000").board.area == 5 * 10**18


@pytest.mark.parametrize("source", ["6", "6x", "6,10", "-3x4", "5x1e18", "5x10^18", "2.5x4"])
def test_near_sizes_are_explained(source):
    with pytest.raises(InputError, match="a size such as 6x10"):
        load(source)


@pytest.mark.parametrize("source", ["", None, 6, (6,), (6.5, 2), ["##", "##"], "9" * 30 + "x2"])
def test_what_is_no_board(source):
    with pytest.raises(InputError, match="board"):
        load(source)


@pytest.mark.parametrize(
    "text", ["##\n##", '{"board": {"size": [2, 2]}}', '```json\n{"board": {"size": [2, 2]}}\n```']
)
def test_either_kind_of_file_from_anywhere(text, tmp_path, monkeypatch):
    (tmp_path / "board").write_text(text)
    monkeypatch.setattr("sys.stdin", io.StringIO(text))
    assert load(tmp_path / "board") == load("-") == load(text + "\n") == load("2x2")


def test_given_pieces_replace_those_of_an_instance():
    dot = Piece("dot", [(0, 0)])
    assert load(load("2x2", "I2"), ["L3", dot]).pieces[1:] == (dot,)
    assert load(load("2x2", dot)).pieces == (dot,)
    with pytest.raises(InputError, match="pieces are specs"):
        load("2x2", 3)


def test_gaps_and_wrapping():
    board = load("#.\n##\n", "I2:1", gaps=True, wrap=[1]).board
    assert board == Board((2, 2), [(0, 1)], [(0, 0), (1, 0), (1, 1)], [1])
    with pytest.warns(InputWarning, match="no counts"):
        load("2x2", "I2", gaps=True)
