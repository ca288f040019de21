import subprocess
import sys

import pytest
import reference

import tilesat


@pytest.fixture
def count():
    pytest.importorskip("pyganak")
    return lambda *puzzle, solver="ganak", **how: (
        tilesat.count(*puzzle, solver=solver, presolve=False, **how).count
    )


@pytest.mark.parametrize("encoding", ["pairwise", "seqcounter"])
@pytest.mark.parametrize(
    ("board", "pieces", "maximal"),
    [
        ("2x3", "I2:0-2,I1:0-2,L3", False),
        ("??#\n##?", "I2,I1:0-1", False),
        ("??\n??", "I3", False),
        ("1x2", "I3", False),
        ("3x3", "L3", False),
        ("3x3", "I2:0-3", True),
    ],
)
def test_counts_match_brute_force(count, board, pieces, maximal, encoding):
    expected = len(reference.packings(tilesat.load(board, pieces), maximal=maximal))
    assert count(board, pieces, solver=f"ganak:encoding={encoding}", maximal=maximal) == expected


def test_dominoes_on_squares(count):
    assert count("6x6", "I2") == 6728
    assert count("4x4", "I2", distinct="all") == 9


def test_without_the_package_it_declines_and_names_the_extra():
    program = (
        "import sys; sys.modules['pyganak'] = None; from tilesat.cli import main; "
        "main(['count', '6x6', '--solver', 'ganak'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install '.[ganak]'" in done.stderr
