import re

import pytest
from click.testing import CliRunner

import tilesat
from tilesat import InputError
from tilesat.cli.app import app

pytestmark = pytest.mark.filterwarnings("ignore::tilesat.InputWarning")

HOOK, BAR = ((0, 0), (0, 1), (1, 0)), ((0, 0), (0, 1), (0, 2))


def pieces(folder, text):
    (path := folder / "set.txt").write_text(text)
    return {piece.name: piece.cells for piece in tilesat.load("4x4", path).pieces}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0:\n##\n#.\n\n1:\n###\n", "01"),
        ("My pieces:\n\n  a:\n  ##\n  #\n  b:\n\n  ###\n", "ab"),
        ("2 shapes\n\npiece 1\n##\n#.\n\npiece 2\n###", ["piece 1", "piece 2"]),
        ("a:,,\n#,#,\n#,,\n,,\nb:,,\n#,#,#\n", "ab"),
        ("hook:\nXX\nX.\nbar:\n111\n", ["hook", "bar"]),
        ("2 3 2\nDEFAULT\nAA\nA\nBBB\n", "AB"),
        ("2\nAA\nA\n\nBBB\n", "AB"),
    ],
)
def test_labels_and_headers(tmp_path, text, names):
    assert pieces(tmp_path, text) == dict(zip(names, (HOOK, BAR), strict=True))


@pytest.mark.parametrize("text", ["7:\n##\n#.\n", "2 2\n##\n#.\n", "11\n10\n"])
def test_a_lone_piece_is_named_after_its_file(tmp_path, text):
    assert pieces(tmp_path, text) == {"set": HOOK}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a:\n##\na:\n#\n", "line 3: piece a is drawn twice"),
        ("a:\n##\nb:\n\nc:\n#\n", "line 3: piece b has no picture"),
        ("##\n\na:\n##\nb:\n#\n", "above line 3 has no label"),
        ("a:\n##\nb:\n#*\n", "line 4, column 2: the meaning of '\\*' is in doubt; draw"),
        ("#,##\n#,#\n", "is not one cell$"),
        ("piece=hook cells=3\npiece=bar cells=3\n", "no format that tilesat reads; draw"),
    ],
)
def test_errors_name_the_place_and_no_flag(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as error:
        pieces(tmp_path, text)
    assert " --" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        "D:xDim=2:yDim=1\nC:name=A:layout=0 0 0, 1 0 0\n~D\n",
        "p cnf 2 2\n1 -2 0\n-1 2 0\n",
        "(0, 0)\n(0, 1)\n(1, 2)\n",
        '<puzzle version="2">\n<voxel x="2">##</voxel>\n</puzzle>\n',
    ],
)
def test_another_program_s_file_is_not_called_a_bad_picture(text):
    with pytest.raises(InputError, match="no format that tilesat reads") as error:
        tilesat.load(text)
    assert "--" not in str(error.value)


@pytest.mark.parametrize("command", ["count", "bench --solver sat --timeout 5"])
def test_advice_can_be_followed_in_every_command(tmp_path, command):
    (path := tmp_path / "board.txt").write_text("###\n\n###\n")
    output = CliRunner().invoke(app, [*command.split(), str(path)]).output
    assert "--blank-lines" in output
    assert bool(re.search("has no --blank-lines: give it to `tilesat show", output)) == (
        command != "count"
    )


@pytest.mark.parametrize(
    ("text", "areas"),
    [
        ("AbbC\nAbbC\nAAdd\n", {"A": 4, "b": 4, "C": 2, "d": 2}),
        ("hook\nXX\nX.\n\nbar\nXXX\n", {"hook": 3, "bar": 3}),
        ("A\nXX\nX\nB\nXXXX\n", {"A": 3, "B": 4}),
        ("hook\n11\n10\n\nbar\n111\n", {"hook": 3, "bar": 3}),
        ("AAB\nXXX\nCCC\n", {"A": 2, "B": 1, "X": 3, "C": 3}),
        ("A A B\nA B B\n", {"A": 3, "B": 3}),
        ("L.\nL.\nLL\n\nI.\nIII\n", {"L": 4, "I": 4}),
        ("....\nSoma\nAAAA\n", {"S": 1, "o": 1, "m": 1, "a": 1, "A": 4}),
        ("Soma:\nAAAB\n", {"A": 3, "B": 1}),
        ("> a:\n> ##\n> b:\n> #\n", {"a": 2, "b": 1}),
    ],
)
def test_no_piece_is_dropped_or_invented(tmp_path, text, areas):
    assert {name: len(cells) for name, cells in pieces(tmp_path, text).items()} == areas


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("L\nL.\nLL\n\nI\nIII\n", "line 1: 'L' could be a label or a cell; write 'L:'"),
        ("A\nXX\nX\n", "could be a label or a cell"),
        ("Soma\nAAAB\n", "line 1: 'Soma' could be text or a row; end a title with a colon"),
        ("Hi\nAAAB\n", "could be text or a row"),
        ("1122\nAABB\n", "line 1, column 3: the meaning of '2' is in doubt"),
        ("XX\nX.\n\na:\nXX\nb:\nX\n", "above line 4 has no label"),
        ("████\n██\n", "one character wide or two; draw"),
    ],
)
def test_two_readings_are_an_error(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        pieces(tmp_path, text)


def test_a_cover_in_another_notation_gets_no_advice_about_cells():
    with pytest.raises(InputError, match="no format that tilesat reads") as error:
        tilesat.load("< a b c >\n[ d ]\na d;\nb c;\na b;\nc;\n")
    assert "--" not in str(error.value)
