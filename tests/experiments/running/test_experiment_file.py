"""Experiment files, their shards, and what a log says of its plan."""

import json
from pathlib import Path

import pytest
from command_line import run
from hypothesis import given
from hypothesis import strategies as st

import tilesat
from tilesat.experiments import read_runs
from tilesat.experiments.running.plans import Shard

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ROOT = Path(__file__).parents[3]
SMALL = """
instances = ["3x3", "6x3"]
solver = "sat:{glucose4,minisat22}"
timeout = 600
seeds = "10-11"

[[generate]]
family = "planted"
size = 9
seed = "1-2"
"""
MINE = """
import tilesat

class Mine(tilesat.Cover):
    name = "mine-from-a-file"
"""


def written(text, name="e.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def report_of(words):
    return json.loads(run(f"report {words} --json").stdout)


def test_paths_are_relative_to_the_file():
    written("###\n###\n", "study/a.txt")
    written("######\n", "study/more-1.txt")
    written("###\n", "study/pieces/bar.txt")
    written(MINE, "study/mine.py")
    written("#!/bin/sh\necho s UNKNOWN\n", "study/program")
    Path("study/program").chmod(0o755)
    text = """
        instances = ["a.txt", "more-*.txt", "3x4"]
        pieces = "pieces/bar.txt"
        plugin = "mine.py"
        solver = ["sat:formulation=mine-from-a-file", "dimacs:./program"]
        timeout = 600
        output = "logs/runs.jsonl"
        [[generate]]
        family = "planted"
        size = 9
        output = "boards"
    """
    run(f"bench {written(text, 'study/e.toml')}")
    runs = read_runs("study/logs/runs.jsonl")
    assert [each["instance"] for each in runs[::2]] == ["a.txt", "more-1.txt", "3x4", "planted-9-0"]
    assert {each["status"] for each in runs[::2]} == {"tileable"}
    assert runs[1]["strategy"] == "dimacs:./program,presolve=off"
    assert "without a clear answer" in runs[1]["detail"]
    assert Path("study/boards/planted-9-0.json").exists()


def test_paths_in_the_arguments_of_a_program_are_relative_to_the_file():
    written("echo s UNSATISFIABLE\n", "study/solver.sh")
    written("echo s UNKNOWN\n", "solver.sh")
    text = 'instances = "2x2"\nsolver = "dimacs:sh,args=solver.sh"\ntimeout = 600'
    [only_run] = tilesat.bench(written(text, "study/e.toml"), pieces="L3")
    assert only_run["status"] == "untileable"


def test_flags_and_keywords_win_over_the_file():
    run(f"bench {written(SMALL)} --solver sat:glucose3 --seeds 3,7 --timeout 500 -o runs.jsonl")
    seen = {(each["solver"], each["seed"], each["timeout"]) for each in read_runs("runs.jsonl")}
    assert seen == {("sat:glucose3", 3, 500), ("sat:glucose3", 7, 500)}
    runs = tilesat.bench("e.toml", seeds=1, question="count")
    assert [(each["seed"], each["count"]) for each in runs[:3]] == [(0, "2"), (0, "2"), (0, "6")]


def test_generated_instances_are_those_of_the_command():
    tables = 'family = "spaced"\nsize = [12, "15-18:3"]\nseed = 4\ndensity = [0.02, 0.05]'
    runs = tilesat.bench(written(f"[[generate]]\n{tables}"), "colouring", timeout=600)
    run("generate spaced --size 12,15-18:3 --seed 4 --density 0.02,0.05 -o boards")
    listed = tilesat.generators.read_manifest("boards")
    assert {each["digest"] for each in runs} == {entry.digest for entry in listed}
    assert {each["instance_seed"] for each in runs} == {4}


def test_a_log_has_the_numbers_in_an_instance_s_meta():
    meta = {"girth": 5, "features": {"depth": 0.5}, "author": "nobody"}
    instance = tilesat.Instance(tilesat.Board((3, 3)), "I3", meta=meta)
    [logged] = tilesat.bench(instance, "sat", timeout=600)
    assert logged["features"] == {"girth": 5, "depth": 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timeout = ", "not valid TOML"),
        ("solvers = 'sat'", "no key 'solvers'; did you mean 'solver'?"),
        ("timeout = '5'", "timeout must be a number"),
        ("limit-by = 'cpu'\nlimit_by = 'cpu'", "'limit-by' is given twice"),
        ("question = 'guess'", "question cannot be 'guess'"),
        ("timeout=5\n[[generate]]\nfamily='planted'\nsize=9\nsolver='sat'", "must stand above"),
        ("solver = 'nobody'", "no solver 'nobody'"),
        ("solver = 'sat'\ntimeout = 5\ninstances = ['gone.json']", "no instance gone.json"),
        ("solver = 'sat'\ntimeout = 5\n[[generate]]\nsize = 9", "number 1: it needs the key"),
        ("solver='sat'\ntimeout=5\n[[generate]]\nfamily='planted'\nsize=9\nhue=1", "no parameter"),
        ("solver='sat'\ntimeout=5\n[[generate]]\nfamily='planted'\nsize={a=1}", "size must be"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(text, message):
    done = run(f"bench {written(text)}", status=2)
    assert "e.toml" in done.stderr and message in done.stderr


@pytest.mark.parametrize("shard", ["0/3", "4/3", "1", "1/0", "a/b"])
def test_a_bad_shard(shard):
    assert "from 1 to N" in run(f"bench {written(SMALL)} --shard {shard}", status=2).stderr


@given(st.integers(1, 30), st.integers(1, 5), st.integers(1, 40))
def test_shards_are_equal_parts(n_tasks, n_strategies, parts):
    tasks = [[(task, each) for each in range(n_strategies)] for task in range(n_tasks)]
    shards = [Shard(number, parts).among(tasks) for number in range(1, parts + 1)]
    assert sorted(trial for shard in shards for trial in shard) == [t for own in tasks for t in own]
    assert max(map(len, shards)) - min(map(len, shards)) <= 1
    assert sum(len({task for task, _ in shard}) for shard in shards) < n_tasks + parts


def test_a_lost_shard_is_missing_and_costs_nobody_anything():
    written(SMALL)
    for number in 1, 2, 3:
        run(f"bench e.toml --shard {number}/3 -o {number}.jsonl")
    assert [len(read_runs(f"{number}.jsonl")) for number in (1, 2, 3)] == [5, 5, 6]
    whole = report_of("1.jsonl 2.jsonl 3.jsonl")
    assert (whole["runs"], whole["missing"]) == (16, 0)
    without = report_of("1.jsonl 3.jsonl")
    assert (without["runs"], without["missing"]) == (11, 5)
    assert [(score["tasks"], score["unsolved"]) for score in without["ranking"]] == [(5, {})] * 2
    assert "5 planned runs are missing" in without["notes"][0]
    by_strategy = [report_of(f"1.jsonl 3.jsonl --only sat:{b}") for b in ("glucose4", "minisat22")]
    assert sorted(each["missing"] for each in by_strategy) == [2, 3]


def test_every_shard_can_be_reported_alone():
    written(SMALL.replace("glucose4,", "glucose4,cadical195,glucose3,"))
    assert "no runs" in run("bench e.toml --shard 1/40").stderr
    for number in 2, 3, 4:  # Some of these hold parts of two tasks, and no whole one.
        ranking = json.loads(run(f"bench e.toml --shard {number}/11 --json").stdout)["ranking"]
        assert all(score["solved"] == score["tasks"] == 1 for score in ranking)


def test_a_dry_run_counts_what_is_left_and_writes_nothing():
    written(SMALL + 'output = "boards"')
    said = run("bench e.toml -o runs.jsonl --dry-run -j 2").stdout
    assert said.startswith("16 of 16 runs are to do") and "4,800 s" in said
    assert [path.name for path in Path().iterdir()] == ["e.toml"]
    run("bench e.toml -o runs.jsonl --shard 1/4")
    left = json.loads(run("bench e.toml -o runs.jsonl --dry-run --json").stdout)
    assert left == {"runs": 16, "to_do": 12, "jobs": 1, "seconds": 7200}


@pytest.mark.filterwarnings("ignore::tilesat.InputWarning")
@pytest.mark.parametrize("path", sorted(ROOT.glob("experiments/*.toml")), ids=lambda p: p.name)
def test_the_experiments_of_the_manual_can_start(path):
    done = run(f"bench {path} -o runs.jsonl --dry-run --json")
    assert json.loads(done.stdout)["to_do"] >= 10


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: tilesat.bench("3x3", solver="sat", timeout=1), "solvers"),
        (lambda: tilesat.bench("3x3", "sat", time_out=1), "timeout"),
        (lambda: tilesat.count("3x3", conflict=1), "conflicts"),
        (lambda: tilesat.report([], label={}), "labels"),
    ],
)
def test_a_wrong_keyword_is_named_with_the_right_one(call, meant):
    with pytest.raises(TypeError, match=f"there is no keyword .*; did you mean '{meant}'"):
        call()
