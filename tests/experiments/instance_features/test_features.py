import csv
import json
import math
import time
from pathlib import Path

import pandas
import pytest
from command_line import run
from stunts import made_up

import tilesat
from tilesat import Board, Instance
from tilesat.experiments.instance_features.feature import BUILT_IN, REGISTRY
from tilesat.experiments.instance_features.rows import read_rows

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

CORNERS = """
import tilesat

class Corners(tilesat.Feature):
    name = "corners"

    def measure(self, instance, run):
        board = instance.board
        return sum(len(list(board.neighbours(cell))) == 2 for cell in board.cells)
"""


@pytest.fixture(autouse=True)
def only_the_built_in_features(monkeypatch):
    monkeypatch.setattr(REGISTRY, "added", {})


def features_of(board, pieces=None, **options):
    [row] = tilesat.features(board, pieces=pieces, timeout=600, **options)
    return row["features"]


def test_features_worked_out_by_hand():
    square = features_of("2x2", "I2")
    assert (square["placements"], square["placements_per_cell"], square["holes"]) == (4, 2, 0)
    # Each of the four dominoes has the amount 1/2.
    assert square["lp_entropy"] == pytest.approx(math.log(2) / 2, abs=2e-3)
    assert square["lp_slack"] == pytest.approx(0.5, abs=2e-3)
    assert (square["presolve_forced"], square["presolve_largest"]) == (0, 1)
    assert (square["height_span_max"], square["belief_faults"]) == (1, 0)

    strip = features_of(Instance(Board((1, 12), holes=[(0, 3), (0, 7), (0, 8)]), "I3"))
    assert (strip["holes"], strip["hole_share"], strip["hole_spacing"]) == (3, 0.25, 2)
    assert (strip["presolve_forced"], strip["presolve_parts"], strip["lp_unused"]) == (1, 0, 0)
    assert strip["lp_slack"] == pytest.approx(0, abs=2e-3)
    assert features_of("9x4", "I2", only="frontier")["frontier_width"] <= 4


def test_the_probes_agree_with_the_answer():
    region = features_of(tilesat.generate("mutilated", 18))
    assert (region["presolve_refutes"], region["lp_feasible"]) == (1, 0)
    assert region["belief_faults"] > 0 and region["cdcl_conflicts"] == 1000


def test_every_feature_is_documented_and_repeatable():
    region = tilesat.generate("planted", 15, 1)
    [one], [other] = (tilesat.features(region, timeout=600, jobs=jobs) for jobs in (1, 2))
    assert one["groups"] == {name: list(REGISTRY.find(name).meanings) for name in BUILT_IN}
    assert one["features"] == other["features"] and list(one["seconds"]) == list(BUILT_IN)


@pytest.mark.parametrize(
    "problem",
    [
        "one two\none\ntwo\none two\n",
        tilesat.load("2x2x2", "I2"),
        tilesat.load("4x4", "L3:1", gaps=True),
        tilesat.load("4x4", "I2", wrap=[0], rules="tatami"),
        tilesat.load("2x2", "I3"),
        Instance(Board((1, 1), holes=[(0, 0)]), "I3"),
        Instance(Board((1, 3)), "I3", placed=[("I3", [(0, 0), (0, 1), (0, 2)])]),
    ],
)
def test_any_problem_has_the_features_that_apply(problem):
    assert {"cells", "placements", "cdcl_conflicts"} <= features_of(problem).keys()


def test_from_a_plug_in_to_a_report():
    Path("corners.py").write_text(CORNERS)
    asked = "features 1x3 2x3 3x3 --plugin corners.py --only corners --only holes --timeout 600"
    lines = [json.loads(line) for line in run(f"{asked} --json -o f.csv").stdout.splitlines()]
    assert [(each["instance"], each["features"]["corners"]) for each in lines] == [
        ("1x3", 1), ("2x3", 4), ("3x3", 4)
    ]  # fmt: skip
    assert read_rows("f.csv") == lines
    runs = tilesat.bench(["1x3", "2x3"], "sat", timeout=600)
    axes = tilesat.report(runs, features="f.csv").figure("feature", feature="corners").axes[0]
    assert list(axes.lines[0].get_xdata()) == [1, 4]
    with pytest.raises(tilesat.InputError, match=r"no feature 'corners', only cells.*--features"):
        tilesat.report(runs).figure("feature", feature="corners")


class Moody(tilesat.Feature):
    name = "moody"

    def measure(self, instance, run):
        columns = instance.board.size[1]
        if columns == 1:
            time.sleep(600)
        return [None, None, 1 / 0 if columns == 2 else 0, "many", {"holes": 1}][columns]


def test_a_group_that_is_cut_off_is_left_out_but_keeps_its_cost():
    tilesat.register(Moody)
    with pytest.warns(tilesat.InputWarning, match="moody reached the time limit"):
        [row] = tilesat.features("1x1", only="moody", timeout=0.2)
    assert "moody" not in row["features"] and row["seconds"]["moody"] >= 0.2


@pytest.mark.parametrize(
    ("board", "message"),
    [("1x2", "ZeroDivisionError"), ("1x3", "gave 'many'"), ("1x4", "as another group does")],
)
def test_a_faulty_plug_in_is_named(board, message):
    tilesat.register(Moody)
    with pytest.raises(tilesat.TilesatError, match=f"feature moody.*{message}"):
        features_of(board, only=["holes", "moody"])


@pytest.mark.parametrize("separator", ",;\t")
def test_a_file_may_go_through_pandas_and_gain_a_column(separator):
    tilesat.features(["1x3", "2x3"], "f.csv", only="holes", timeout=600)
    frame = pandas.read_csv("f.csv").assign(mine=[7, None]).rename(columns={"digest": "Digest"})
    frame.to_csv("g.csv", sep=separator, encoding="utf-8-sig")
    first, second = read_rows("f.csv")
    assert read_rows("g.csv") == [first | {"features": first["features"] | {"mine": 7}}, second]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["name", "x"], ["a", 1]], "line 1: features need a header"),
        ([["instance", "x", "x"]], "line 1: two columns"),
        ([["instance", "x"], ["a", "many"]], "line 2: x must be a number"),
        ([["instance", "x"], ["a", 1, 2]], "line 2: it has 3 fields"),
        ([["instance", "x"], ["a", 1], ["a", 2]], "two rows"),
        ([["instance", "x"], ["b", 1]], "of other instances"),
    ],
)
def test_a_bad_file(rows, message):
    with Path("f.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    with pytest.raises(tilesat.InputError, match=message):
        tilesat.report([made_up("a", "sat")], features="f.csv")


def test_features_never_replace_a_log(tmp_path):
    log = tmp_path / "runs.jsonl"
    log.write_text("precious")
    with pytest.raises(tilesat.InputError, match=r"\.csv"):
        tilesat.features("4x4", log, only="holes")
    assert log.read_text() == "precious"
