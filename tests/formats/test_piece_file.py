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
