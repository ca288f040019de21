import json

import pytest
from click.testing import CliRunner

import tilesat
from tilesat import Board, InputError, Unknown, WrongAnswer
from tilesat.cli.app import app
from tilesat.model.route import Route


def run(line):
    return CliRunner().invoke(app, ["paths", *line.split()])


def test_optional_cells_give_self_avoiding_walks():
    board = Board((6, 6)).with_gaps()
    assert tilesat.paths(board, "path", start=(0, 0), end=[5, 5]).count == 1262816


def test_a_time_limit_gives_no_count():
    assert isinstance(tilesat.paths("18x18", timeout=0.1), Unknown)


def test_a_wrong_route_is_caught():
    class Idle(tilesat.Solver):
        name, questions = "idle", frozenset({"find_path"})

        def find_path(self, instance, question, run):
            return Route(instance.board, ())

    with pytest.raises(WrongAnswer, match="not visited"):
        tilesat.find_path("4x4", solver=Idle())


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"kind": "tour"}, "kind is one of"),
        ({"start": (0, 0)}, "only a path has ends"),
        ({"kind": "path", "start": (4, 0)}, "not a cell"),
        ({"kind": "path", "start": "0,0"}, "a row and a column"),
        ({"kind": "path", "start": (0, 0), "end": (0, 0)}, "same cell"),
        ({"loops": 2}, "needs kind loops"),
        ({"kind": "loops", "loops": -1}, "from 0"),
        ({"mod": 0}, "at least 1"),
    ],
)
def test_bad_input(asked, message):
    with pytest.raises(InputError, match=message):
        tilesat.paths("4x4", **asked)


def test_the_command_counts_and_draws(tmp_path):
    counted = run("6x6 --kind loops --loops 3 --no-nesting --mod 1000 --json")
    assert json.loads(counted.stdout)["count"] == "158"
    assert "104 paths" in run("5x5 --kind path --from 0,0 --to 4,4").stdout
    assert len(json.loads(run("4x4 --draw --json").stdout)["edges"]) == 16
    assert "unroutable" in run("3x3 --draw").stdout
    assert run(f"4x4 -o {tmp_path}/tour.svg").exit_code == 0
    assert "<svg" in (tmp_path / "tour.svg").read_text()


@pytest.mark.parametrize("line", ["4x4 --kind path --from a", "4x4 --draw --mod 7", "2x2x2"])
def test_the_command_refuses(line):
    assert run(line).exit_code == 2
