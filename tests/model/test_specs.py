import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilesat import InputError, Piece
from tilesat.errors import InputWarning
from tilesat.formats.piece_file import parse_pieces

HOOK = [(0, 0), (0, 1), (1, 0)]


@given(
    st.sampled_from([("i3", "I3"), ("w", "W5"), ("2X3", "2x3"), ("L4", "L4")]),
    st.integers(0, 99),
    st.integers(0, 99),
    st.sampled_from(["", ":{0}", ":{0}-{1}", ":{0}-"]),
    st.sampled_from([None, "free", "rotate", "fixed"]),
)
def test_every_form_of_a_spec(names, least, more, count, turn):
    spec = names[0] + count.format(least, least + more) + (f"/{turn.upper()}" if turn else "")
    [piece] = parse_pieces(spec)
    supply = {"": (0, None), ":{0}": (least, least), ":{0}-": (least, None)}
    assert (piece.name, piece.turn) == (names[1], turn)
    assert (piece.least, piece.most) == supply.get(count, (least, least + more))


def test_a_count_holds_for_each_member_of_a_set():
    assert [piece.supply for piece in parse_pieces("pentominoes:1")] == ["exactly 1"] * 12


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        ("L", "L3, L4, L5"),
        ("I3,", "name is missing"),
        ("I3:-1", "count"),
        ("I3:two", "count"),
        ("I3:3-1", "3 to 1"),
        ("I3/flip", "free, rotate or fixed"),
        ("I3/fixed:2", "free, rotate or fixed"),
        ("Q7", "no piece named"),
        ("absent.txt", "cannot read absent.txt"),
    ],
)
def test_bad_specs(specs, message):
    with pytest.raises(InputError, match=message):
        parse_pieces(specs)


def from_file(tmp_path, text, rules=""):
    (tmp_path / "hook.txt").write_text(text)
    return parse_pieces(f"{tmp_path}/hook.txt{rules}")


@pytest.mark.parametrize("text", ["##\n#.\n", "..\n.##\n.#", "XX\nX"])
def test_a_picture_is_one_piece_named_after_its_file(tmp_path, text):
    assert from_file(tmp_path, text, ":2/fixed") == [Piece("hook", HOOK, 2, 2, "fixed")]


@pytest.mark.parametrize("text", ["AA.B\nA..B", "AA\nA\n\nB\nB", "AA  B\nA   B", "AAB\nA.B"])
def test_letters_draw_several_pieces(tmp_path, text):
    assert from_file(tmp_path, text) == [Piece("A", HOOK), Piece("B", [(0, 0), (1, 0)])]


def test_rows_of_letters_are_not_taken_for_a_title(tmp_path):
    with pytest.warns(InputWarning, match="skipped line 1 as a title: 'My pieces'"):
        pieces = from_file(tmp_path, "My pieces\nabcd\nabc\na")
    assert {piece.name: piece.area for piece in pieces} == {"a": 3, "b": 2, "c": 2, "d": 1}


@pytest.mark.parametrize("text", ["##\n\n##", "##.###", "Mine:\n##.###", "AA.AA\nBBB"])
def test_separate_parts_may_be_several_pieces(tmp_path, text):
    with pytest.raises(InputError, match=r"2 separate parts.* join them with \+"):
        from_file(tmp_path, text)


def test_ties_make_separate_parts_one_piece(tmp_path):
    assert from_file(tmp_path, "#+#") == [Piece("hook", [(0, 0), (0, 2)])]
    assert from_file(tmp_path, "A+B\n.AB")[0] == Piece("A", [(0, 0), (1, 1)])


@pytest.mark.parametrize("text", ["#?", "AA##", "..."])
def test_bad_piece_files(tmp_path, text):
    with pytest.raises(InputError, match="hook"):
        from_file(tmp_path, text)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"IL3x:-/, \n\u00b2", "soma", "free", ".txt"]), max_size=5))
def test_any_spec_gives_pieces_or_an_input_error(parts):
    specs = "".join(parts)
    try:
        pieces = parse_pieces(specs)
    except InputError as error:
        assert str(error)
    else:
        assert len(pieces) > specs.count(",")
