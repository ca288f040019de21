import gzip
import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilesat import Board, InputError, Tiling, count, load
from tilesat.formats import picture
from tilesat.presolve.inverse import looks_inverted

ROWS = [".###", "##.#", "####"]
BOARD = Board((3, 4), holes=[(0, 0), (1, 2)])


def read(text, pieces=None, **flags):
    """Return the board, and all notes as one string."""
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        board = load(text + "\n", pieces, **flags).board
    return board, " ".join(str(note.message) for note in notes)


def typed(rows, cell="#", hole=".", between="", before="", after="", end="\n"):
    marks = {"#": cell, ".": hole}
    return end.join(before + between.join(marks[m] for m in row) + after for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        typed(ROWS),
        typed(ROWS, hole=" "),
        typed(ROWS, hole="\u00a0"),
        typed(ROWS, end="\r\n"),
        "\ufeff\n\n" + typed(ROWS) + "\n \n\n",
        typed(ROWS, before="    ", after="  "),
        typed(ROWS, before="\t", after="\t"),
        typed(ROWS, before="> "),
        "```text\n" + typed(ROWS) + "\n```",
        "[code]\n" + typed(ROWS) + "\n[/code]",
        *(typed(ROWS, between=mark) for mark in (" ", "  ", "\t", ",", ";", ", ")),
        *(typed(ROWS, hole="", between=mark) for mark in "\t,;"),
        typed(ROWS, between=",", after=",,") + "\n,,,,,",
        typed(ROWS, cell='"#"', hole='"."', between=";"),
        typed(ROWS, between=" ", before="\t"),
    ],
)
def test_harmless_ways_to_type_a_picture_need_no_word(text):
    assert read(text) == (BOARD, "")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("My board, #2\n" + typed(ROWS), "skipped line 1 as a title: 'My board, #2'"),
        ("# Puzzle\n\n" + typed(ROWS), "skipped line 1"),
        ("A ring\nfor dominoes\n" + typed(ROWS), "skipped line 1 and 1 more"),
        ("3 4\n" + typed(ROWS), "skipped line 1"),
        ("sep=;\n" + typed(ROWS, between=";"), "skipped line 1"),
        (typed(ROWS) + "\n\nThanks!", "skipped line 5 as a caption"),
        ("Try:\n```\n" + typed(ROWS) + "\n```\nBye", "skipped line 7 as a caption"),
        (typed(ROWS, end="\n\n"), "--blank-lines"),
        (typed(ROWS, hole=" ", before="  "), "indentation"),
        (typed(ROWS, "1.0", "0.0", ","), "read 1 as a cell"),
        (typed(ROWS, "1.000e+00", "0.000e+00", " "), "read 1 as a cell"),
        (" ###\n##.#\n####", "holes too"),
        *(
            (typed(ROWS, cell, hole), f"read {cell[0]} as a cell")
            for cell, hole in ["X.", "x-", "10", "█ ", "█░", "■□", "⬛⬜", "🟦⬜", "🟩⬛"]
        ),
        (typed(ROWS, "◼\ufe0f", "◻\ufe0f"), "as a cell"),
    ],
)
def test_what_is_guessed_is_said(text, said):
    board, notes = read(text)
    assert board == BOARD
    assert said in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("###\n#o#", r"line 2, column 2.*'o'.*--cell-chars"),
        ("Title\n\n  # # #\n  # # X", r"line 4, column 7.*'X'.*--cell-chars"),
        ("XO\nOX", r"line 1, column 2.*'O'"),
        ("#0\n##", r"line 1, column 2.*'0'"),
        ("⬜⬜", "line 1, column 1"),
        ("🟥🟥🟦", "line 1, column 3"),
        ("##ab##\n######", "line 1, column 3"),
        ("##\nsome words\n##", "line 2, column 1"),
        ("Infinity,1,1\n1,0,1", "line 1: 'Infinity,1,1' could be text or a row"),
        ("1,0,1\nInfinity,1,1\n1,0,1", "line 2, column 1.*'Infinity' is not one cell"),
        ("#### first row\n#..#", "line 1: .* could be text or a row; use --lines 2-2"),
        ("##.# top\n#####", "line 1: .* could be text or a row"),
        ("###\n#. the end", "line 2: .* could be text or a row; use --lines 1-1"),
        ("##,#\n###", "line 1.*'##' is not one cell"),
        ("ring\n----\n###", r"line 2, column 1.*'-'"),
        ("###\n\n###", "line 2.*--blank-lines"),
        ("```\n#\n```\n```\n##\n```", "line 4.*second code block"),
        (" \n", "no picture"),
    ],
)
def test_doubt_is_an_error_with_place_and_remedy(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "flags", "board"),
    [
        ("# # #", {"cell_width": 2}, Board((1, 3))),
        ("# # #", {"cell_width": 1}, Board((1, 5), [(0, 1), (0, 3)])),
        ("██  ██\n████", {"cell_width": 2}, Board((2, 3), [(0, 1), (1, 2)])),
        ("##\n\n##", {"blank_lines": "skip"}, Board((2, 2))),
        ("#\n\n#", {"blank_lines": "holes"}, Board((3, 1), [(1, 0)])),
        ("##\n\n#", {"blank_lines": "layers"}, Board((2, 1, 2), [(1, 0, 1)])),
        ("#,\n,\n,#", {"blank_lines": "holes"}, Board((3, 2), [(0, 1), (1, 0), (1, 1), (2, 0)])),
        ("\t#\n#\t", {}, Board((2, 2), [(0, 0), (1, 1)])),
        ("..\n.#", {}, Board((2, 2), [(0, 0), (0, 1), (1, 0)])),
        ("#?\n#", {}, Board((2, 2), [(1, 1)], [(0, 1)])),
        (typed(ROWS, ".", "#"), {"cell_chars": "."}, BOARD),
        (typed(ROWS, " ", "#"), {"cell_chars": " "}, BOARD),
        (typed(ROWS, "o", ","), {"cell_chars": "o"}, BOARD),
        ("See this\n" + typed(ROWS, "o", "?"), {"cell_chars": "o"}, BOARD),
        (
            "xyzo\noooo",
            {"cell_chars": "o", "lines": (1, 2)},
            Board((2, 4), [(0, 0), (0, 1), (0, 2)]),
        ),
        (typed(ROWS, "0.0", "1.0", ","), {"cell_chars": "0"}, BOARD),
        (typed(ROWS, "1.", "0.", " "), {}, BOARD),
        ("1 1 1\n1 1 1", {}, Board((2, 3))),
        (">#\n>>#", {"cell_chars": "#"}, Board((2, 2), [(0, 1), (1, 0)])),
        (
            "#~\n~~~\n#~",
            {"cell_chars": "#"},
            Board((3, 3), [(0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 1), (2, 2)]),
        ),
        ("~~~\n~.~", {"cell_chars": "~"}, Board((2, 3), [(1, 1)])),
    ],
)
def test_flags_and_corner_cases(text, flags, board):
    assert read(text, **flags)[0] == board


def test_doubled_blocks_are_pointed_out():
    with pytest.raises(InputError, match="--cell-width 1 or --cell-width 2"):
        read("████\n██")
    with pytest.raises(InputError, match="line 2: cells are not 2 characters wide"):
        read("####\n#.##", cell_width=2)


def test_a_ragged_picture_is_refused_before_it_is_padded(monkeypatch):
    monkeypatch.setenv("TILESAT_MAX_CELLS", "10000")
    with pytest.raises(InputError, match="TILESAT_MAX_CELLS"):
        read("#" * 200 + "\n#" * 200)


def test_letters_are_pieces_placed_beforehand():
    instance = load("aa#aa\nL##.#\nLL###\n", "I2,L3", placed=True)
    dominoes = [("I2", [(0, 0), (0, 1)]), ("I2", [(0, 3), (0, 4)])]
    assert instance.placed == Tiling([*dominoes, ("L3", [(1, 0), (2, 0), (2, 1)])])
    assert instance.board == Board((3, 5), [(1, 3)])
    with pytest.raises(InputError, match=r"shape of A at \[0, 0\] is none of the pieces"):
        load("AAA#\n", "I2", placed=True)
    with pytest.raises(InputError, match="could be I2 or 1x2"):
        load("AA##\n", "I2,1x2", placed=True)
    with pytest.raises(InputError, match="--placed"):
        load("AA##\n", "I2")


def test_an_inverted_picture_is_noticed():
    assert looks_inverted(load("...\n.#.\n...\n", "I2"))
    assert not looks_inverted(load("###\n#.#\n###\n", "I2"))
    assert not looks_inverted(load(".##\n###\n#.#\n", "I2"))
    assert not looks_inverted(load("3x3", "I2"))


@st.composite
def pictures(draw):
    width = draw(st.integers(2, 6))
    rows = draw(st.lists(st.text("#.", min_size=width, max_size=width), min_size=1, max_size=5))
    return [*rows, "#." + "#" * (width - 2)]


@settings(max_examples=300)
@given(
    pictures(),
    st.sampled_from(["#.", "X.", "10", "■□", "🟦⬜"]),
    st.sampled_from(["", " ", "\t", ",", "; "]),
    st.sampled_from(["", "  ", "\t"]),
    st.sampled_from(["", "  "]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["{}", "A title\n{}", "\n\n{}\n\n", "Here:\n```\n{}\n```\nBye"]),
)
def test_all_habits_together_give_the_same_board(rows, marks, between, before, after, end, frame):
    holes = [(r, c) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "."]
    text = frame.format(typed(rows, *marks, between, before, after, end))
    assert read(text)[0] == Board((len(rows), len(rows[0])), holes)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*'###..? \t\n\n\n,;"01Xab█⬜>\0\x0b\u2028', "```\n", "word", "2 2"])
        | st.characters(),
        max_size=25,
    ).map("".join),
    st.fixed_dictionaries(
        {},
        optional={
            "cell_chars": st.sampled_from(["#", " ", ",a"]),
            "cell_width": st.integers(1, 3),
            "blank_lines": st.sampled_from(["skip", "holes", "layers"]),
            "placed": st.just(True),
        },
    ),
)
def test_any_text_is_refused_or_read_without_losing_a_cell_in_silence(text, flags):
    try:
        board, notes = read(text, "I1,I2", **flags)
    except InputError as error:
        assert str(error).startswith("the text")
    else:
        if not notes and not flags:
            assert (board.required_area, len(board.optional)) == (text.count("#"), text.count("?"))


@pytest.mark.parametrize("free", ".·0")
def test_a_begun_puzzle_with_no_free_cell_is_in_doubt(free):
    text = "AA.\nA..\n...\n...\n".replace(".", free)
    with pytest.raises(InputError, match=f"--cell-chars '?{re.escape(free)}"):
        load(text, "L3", placed=True)
    assert count(load(text, "L3", placed=True, cell_chars=free)).count == 2


def test_other_pictures_with_no_free_cell():
    with pytest.raises(InputError, match=r"no cell.*--cell-chars \., or use --cell-chars '#'"):
        read("...\n...")
    assert read("..", cell_chars="#")[0].area == 0
    with pytest.raises(InputError, match=r"no cell.*--cell-chars '#'"):
        read("##\n##", cell_chars="X")
    with pytest.raises(InputError, match="has none of --cell-chars X"):
        load({"board": {"picture": ["##"]}}, cell_chars="X")
    with pytest.raises(InputError, match="--cell-chars ' '"):
        read("AA BB\nCCDD", "I2", placed=True)
    assert read("AA\nBB", "I2", placed=True) == (Board((2, 2)), "")
    assert read("AA\nA.", "L3", placed=True, cell_chars="#")[0] == Board((2, 2), [(1, 1)])
    with pytest.raises(InputError, match=r"--placed --cell-chars \."):
        read("AA.\nA..")
    assert looks_inverted(load("AA.\nA..\n.#\n", "L3,I4", placed=True)) is False
    assert looks_inverted(load("AA.\nA..\n###\n", "L3", placed=True))


SPELLINGS = {
    "plain": "#.#?" * 25,
    "spaces for holes": "##" + " " * 97 + "#",
    "set apart": "    " + " ".join("#.##" * 25),
    "CSV": ",".join(["1.000e+00", "0.000e+00"] * 50),
    "blocks": "█░" * 50,
    "ones": "10" * 50,
}


@pytest.mark.parametrize("row", SPELLINGS.values(), ids=SPELLINGS)
@pytest.mark.filterwarnings("ignore::tilesat.InputWarning")
def test_a_large_picture_is_refused_before_all_of_it_is_unpacked(row, tmp_path, monkeypatch):
    monkeypatch.setattr(picture, "_PROSE_BYTES", 10)
    monkeypatch.setenv("TILESAT_MAX_CELLS", "10000")
    path = tmp_path / "board.txt.gz"
    path.write_bytes(gzip.compress(f"{row}\n".encode() * 100))
    assert load(path).board.size == (100, 100)
    path.write_bytes(gzip.compress(f"{row}\n".encode() * 50_000)[:-9])  # Its end cannot be read.
    with pytest.raises(InputError, match="TILESAT_MAX_CELLS"):
        load(path)
