import json
from pathlib import Path

import pytest
from command_line import run
from stunts import at_any_speed, made_up

import tilesat
from tilesat.experiments.running.judging import judged
from tilesat.experiments.running.records import checked

NARROW = "--solver thinned:width=16"


pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_an_estimate_never_has_a_count():
    answer = json.loads(run(f"estimate 15x15 {NARROW} --error 0.5 --seed 1 --json").stdout)
    assert answer.keys() == {"status", "log10", "interval", "solver", "seconds"}
    assert answer["interval"][0] < 13.829 < answer["interval"][1]
    assert json.loads(run("estimate 6x6 --json").stdout)["count"] == "64"


@at_any_speed
def test_limits_end_with_status_3(scale):
    cut_off = run(f"estimate 18x18 {NARROW} --error 1e-9 --timeout {2 * scale}", status=3)
    assert "with the 95% interval" in cut_off.stdout and "time limit" in cut_off.stdout
    assert "tilesat estimate" in run("count 30x30 --solver dlx --timeout 0.1", status=3).stderr


def test_marginals_and_backbones_list_tiles():
    answer = json.loads(run("marginals 2x3 -p I2 --json").stdout)
    assert answer["status"] == "exact" and len(answer["marginals"]) == 7
    assert {"piece": "I2", "cells": [[0, 1], [1, 1]], "p": pytest.approx(1 / 3)} in answer[
        "marginals"
    ]
    answer = json.loads(run("backbone 1x4 -p I2 --json").stdout)
    assert answer["status"] == "tileable" and len(answer["always"]) == 2
    assert answer["never"] == [{"piece": "I2", "cells": [[0, 1], [0, 2]]}]
    for command in "marginals", "backbone":
        assert json.loads(run(f"{command} 3x3 -p I2 --json").stdout)["status"] == "untileable"


@pytest.mark.parametrize("command", ["marginals", "backbone"])
def test_a_heat_map_shows_what_is_frozen(command, tmp_path):
    printed = run(f"{command} - -p I2 -o heat.svg", stdin="####\n..##\n").stdout
    assert "\n0 0 6 6\n. . 6 6\n" in printed
    picture = (tmp_path / "heat.svg").read_text()
    assert "#4575b4" in picture and "#fdae61" in picture
    result = getattr(tilesat, command)(tilesat.Board((2, 4), [(1, 0), (1, 1)]), "I2")
    assert result._repr_svg_() == picture


def test_approximate_samples_say_how_far_off_they_may_be():
    drawn = run(f"sample 15x15 {NARROW} --approximate -n 2 --seed 1 --json")
    assert [len(json.loads(line)["tiling"]) for line in drawn.stdout.splitlines()] == [75, 75]
    assert "total variation" in drawn.stderr


def test_bench_logs_estimates():
    run(f"bench 15x15 {NARROW} --solver profile --question estimate --timeout 600 -o runs.jsonl")
    estimate, count = tilesat.experiments.read_runs("runs.jsonl")
    assert (estimate["status"], count["status"]) == ("estimated", "counted")
    assert estimate["log10_low"] < 13.829 < estimate["log10_high"] and estimate["count"] is None
    run("report runs.jsonl -o report.html")
    assert "count 67433401509980" in Path("report.html").read_text()


def estimated(solver, log10):
    interval = {"log10": log10, "log10_low": log10 - 0.1, "log10_high": log10 + 0.1}
    return made_up("a", solver, question="estimate", status="estimated", **interval)


@pytest.mark.parametrize(
    ("others", "wrong", "disputed"),
    [
        ([made_up("a", "b", question="estimate", status="counted", count="1400")], [], []),
        ([made_up("a", "b", question="estimate", status="counted", count="2000")], ["e"], []),
        ([made_up("a", "b", status="untileable")], ["e"], []),
        ([made_up("a", "b")], [], []),
        ([estimated("b", 3.3)], [], []),
        ([estimated("b", 3.5)], [], ["b", "e"]),
    ],
)
def test_estimates_are_held_to_counts_by_their_intervals(others, wrong, disputed):
    _, disagreements = judged(map(checked, [estimated("e", 3.0), *others]))
    assert [(each.wrong, each.disputed) for each in disagreements] == (
        [(wrong, disputed)] if wrong or disputed else []
    )
