import json

import pytest
import reference
from click.testing import CliRunner

import tilesat
from tilesat import Board, Declined, InputError, Piece, load
from tilesat.cli.app import app


@pytest.mark.parametrize(
    ("section", "pieces", "reading"),
    [
        ((2,), "I2,2x2", {}),
        ((3,), "L3,I3", {"wrap": [0]}),
        ((2, 2), "I2", {}),
        ((2,), "L3", {"gaps": True}),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_terms_agree_with_brute_force_and_with_the_recurrence(section, pieces, reading):
    strip = load((*section, 150), pieces, **reading)
    counts = tilesat.series(strip).counts
    assert counts == tilesat.series(strip, recurrence=False).counts
    assert counts[2::3] == tilesat.series(strip, step=3).counts
    for n in range(1, 5):
        assert counts[n - 1] == len(reference.packings(load((*section, n), pieces, **reading)))


def test_domino_recurrences_have_the_known_orders():
    orders = [tilesat.series((width, 1), "I2").recurrence.order for width in (2, 4, 6)]
    assert orders == [2, 4, 8]
    assert tilesat.series("4x1", "I2").recurrence.generating_function == (
        "(1 - x^2) / (1 - x - 5*x^2 - x^3 + x^4)"
    )


def test_weights():
    dot = Piece("dot", [(0, 0)], weight=3)
    assert tilesat.series("2x3", dot, weighted=True).counts == (9, 81, 729)


@pytest.mark.parametrize(
    ("board", "asked", "error", "message"),
    [
        ("3x1000000000", {}, InputError, "`count` takes any one length"),
        ("0x3", {}, Declined, "with cells"),
        ("3x4", {"step": 0}, InputError, "step"),
        (Board((3, 4), holes=[(0, 2)]), {}, Declined, "2 differs"),
        (Board((3, 4), wrap=[1]), {}, Declined, "wrap"),
        ("3x4", {"pieces": "I3:4"}, Declined, "unlimited"),
    ],
)
def test_refusals(board, asked, error, message):
    with pytest.raises(error, match=message):
        tilesat.series(board, **asked)


def test_the_command_writes_json_and_a_b_file(tmp_path):
    path = tmp_path / "b.txt"
    words = ["series", "3x6", "--pieces", "I2", "--step", "2", "--b-file", str(path), "--json"]
    answer = json.loads(CliRunner().invoke(app, words).stdout)
    assert answer["counts"] == ["3", "11", "41"]
    assert answer["recurrence"]["coefficients"] == ["4", "-1"]
    assert path.read_text() == "1 3\n2 11\n3 41\n"
