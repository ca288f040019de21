import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from stunts import Stunt, at_any_speed, eventually, gone, traced

import tilesat
from tilesat.experiments import read_runs
from tilesat.generators import Entry, write_manifest

STRIPS = [f"2x{n}" for n in range(1, 7)]


def bench(instances, solvers, **options):
    return tilesat.bench(instances, solvers, **{"pieces": "I2", "timeout": 600} | options)


def experiment_process(arguments):
    program = (
        "import signal, tilesat; from stunts import Stunt; "
        f"signal.signal(signal.SIGINT, signal.default_int_handler); tilesat.bench({arguments})"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.Popen([sys.executable, "-c", program], env=environment)


def test_counts_are_fibonacci_numbers_in_the_order_of_the_plan(tmp_path):
    log = tmp_path / "new" / "runs.jsonl"
    solvers = "sat:{cadical195,glucose4}"
    runs = bench(STRIPS, solvers, question="count", seeds=2, jobs=2, output=log)
    assert [run["count"] for run in runs] == [str(n) for n in (1, 2, 3, 5, 8, 13) for _ in "1234"]
    assert sorted(map(json.dumps, read_runs(log))) == sorted(map(json.dumps, runs))
    last = runs[-2]
    assert (last["instance"], last["solver"], last["seed"]) == ("2x6", "sat:cadical195", 1)
    assert last["digest"] == tilesat.load("2x6", "I2").digest
    assert (last["cells"], last["variables"], last["timeout"]) == (12, 16, 600)
    assert 0 < last["encode_seconds"] <= last["seconds"] <= last["elapsed"]
    assert last["peak_memory"] > 1e6 and last["cpu_seconds"] > 0 and last["clauses"] > 16
    assert "conflicts" in last["stats"] and "python-sat" in last["versions"]
    assert last["machine"]["cores"] == os.cpu_count()


@pytest.mark.filterwarnings("ignore:DISAGREEMENT")
def test_every_way_to_fail_is_told_apart_and_the_experiment_goes_on():
    acts = ["die", "raise", "kill-runner", "decline", "cheat", "behave"]
    runs = bench("2x3", [Stunt(act=act) for act in acts])
    runs += bench("2x3", Stunt(nap=60), timeout=0.1)
    runs += bench("2x3", Stunt(act="hoard"), memory=0.8)
    outcomes = ["crash", "crash", "crash", "declined", "wrong", "answer", "timeout", "memout"]
    assert [run["outcome"] for run in runs] == outcomes
    assert [run["status"] for run in runs].count("unknown") == 7
    assert "SIGKILL" in runs[0]["detail"] and "oops" in runs[1]["detail"]
    assert "not today" in runs[3]["detail"] and "not covered" in runs[4]["detail"]


def test_only_auto_presolves_unasked():
    solvers = [Stunt(), tilesat.Strategy(Stunt(), presolve=True), "auto"]
    plain, presolved, auto = bench("2x1", solvers)
    assert "seed" in plain["stats"] and "seed" not in presolved["stats"]
    assert (plain["strategy"], auto["strategy"]) == ("stunt:presolve=off", "auto:presolve=on")


def test_seeds_and_threads_reach_the_solver():
    runs = bench("2x2", [Stunt(), tilesat.Strategy(Stunt(), seed=100, threads=2)], seeds=[3, 5])
    assert [(r["seed"], r["stats"]["seed"], r["stats"]["threads"]) for r in runs] == [
        (3, 3, 1), (3, 103, 2), (5, 5, 1), (5, 105, 2)
    ]  # fmt: skip


@at_any_speed
def test_start_up_is_off_the_clock_and_off_the_limit(scale):
    [run] = bench("2x2", Stunt(loading=1.0 * scale), timeout=0.9 * scale)
    assert run["outcome"] == "answer" and run["seconds"] < scale <= run["elapsed"]


def test_cold_runs_share_no_process_and_are_kept_apart_from_warm_ones(tmp_path):
    (trace := tmp_path / "trace").mkdir()
    options = {"solvers": Stunt(trace=trace), "output": tmp_path / "runs.jsonl"}
    for cold, runners in (False, 1), (True, 3), (True, 3), (False, 3):
        runs = bench(STRIPS[:2], cold=cold, **options)
        assert len({runner for _, _, runner in traced(trace)}) == runners
        assert [run["cold"] for run in runs] == [cold, cold]
    assert all(run["cold"] for run in tilesat.report(options["output"], clock="elapsed").runs)


def test_a_cold_run_is_not_charged_for_libraries_that_its_solver_does_not_use():
    program = "import sys, tilesat.runtime.server, tilesat.pipeline.request; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in loaded and not {"numba", "scipy", "ortools", "matplotlib"} & set(loaded)


def test_a_solver_that_cannot_be_pickled_has_no_cold_runs():
    solver = Stunt()
    solver.stream = (n for n in ())
    with pytest.raises(tilesat.InputError, match="cannot be pickled"):
        bench("2x2", solver, cold=True)


def test_resuming_goes_by_content_not_by_name(tmp_path):
    log, picture = tmp_path / "runs.jsonl", tmp_path / "renamed.txt"
    picture.write_text("###\n###\n")
    bench("2x3", "sat:cadical195", output=log)
    before = log.read_bytes()
    bench(picture, "sat:presolve=off,encoding=pairwise,seed=0", output=log)
    assert log.read_bytes() == before
    bench(picture, "sat", question="count", output=log)
    bench(picture, "sat", pieces="I3", output=log)
    assert len(read_runs(log)) == 3


@at_any_speed
def test_a_longer_timeout_redoes_only_the_timeouts(tmp_path, scale):
    log = tmp_path / f"runs-{scale}.jsonl"
    solvers = [Stunt(act="decline"), Stunt(nap=1.0 * scale), Stunt()]
    for timeout, lines in (0.5, 3), (0.5, 3), (0.2, 3), (30, 4), (60, 4):
        runs = bench("2x2", solvers, timeout=timeout * scale, output=log)
        assert len(read_runs(log)) == lines
    assert [run["outcome"] for run in runs] == ["declined", "answer", "answer"]
    bench("2x2", solvers, output=log, retry=True)
    assert [run["solver"] for run in read_runs(log)[4:]] == ["stunt:decline"]


@at_any_speed
def test_more_memory_redoes_a_memory_out(tmp_path, scale):
    log = tmp_path / f"runs-{scale}.jsonl"
    for memory in 0.001, 0.001, 8:
        bench("2x2", Stunt(nap=0.3 * scale), memory=memory, output=log)
    assert [run["outcome"] for run in read_runs(log)] == ["memout", "answer"]


@pytest.mark.filterwarnings("ignore:.*unfinished run")
def test_after_kill_9_and_a_torn_line_only_the_missing_runs_are_made(tmp_path):
    log = tmp_path / "runs.jsonl"
    arguments = f"{STRIPS}, Stunt(nap=0.1), pieces='I2', timeout=30, output={str(log)!r}"
    with experiment_process(arguments) as experiment:
        eventually(lambda: log.exists() and log.read_bytes().count(b"\n") >= 2)
        experiment.kill()
    torn = log.read_bytes()[:-30]
    log.write_bytes(torn)
    bench(STRIPS, Stunt(nap=0.1), output=log)
    assert log.read_bytes().startswith(torn)
    assert [run["instance"] for run in read_runs(log)] == STRIPS


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_the_experiment(tmp_path, how):
    solver = f"Stunt(act='spawn', trace={str(tmp_path)!r})"
    with experiment_process(f"{STRIPS}, {solver}, pieces='I2', timeout=99, jobs=2") as experiment:
        eventually(lambda: len(traced(tmp_path)) == 2)
        pids = [pid for _, *own in traced(tmp_path) for pid in own]
        assert len(set(pids)) == 6 and not any(map(gone, pids))
        experiment.send_signal(how)
    eventually(lambda: gone(*pids), 20)


def test_a_folder_is_checked_against_its_manifest(tmp_path):
    instance = tilesat.load("2x4", "I2")
    tilesat.save(instance, tmp_path / "strip.json")
    (tmp_path / "strip.tiling.json").write_text("[]")
    entry = Entry(tmp_path / "strip.json", instance.digest, "strips", "tileable", count=6)
    write_manifest(tmp_path, [entry])
    log, shown = tmp_path / "runs.jsonl", []
    with pytest.warns(UserWarning, match="DISAGREEMENT on strip.json.*wrong: stunt:deny"):
        bench(tmp_path, Stunt(act="deny"), output=log, progress=lambda *news: shown.append(news))
    with pytest.warns(UserWarning, match=r"count 5 \(sat\); count 6 \(the manifest\)"):
        bench(tmp_path, "sat", question="count", output=log)
    assert [(run["family"], run["outcome"]) for run in read_runs(log)] == [("strips", "wrong")] * 2
    assert shown == [("0 of 1 runs", 0), ("1 of 1 runs, 1 WRONG", 1)]
    with pytest.warns(UserWarning, match="not the instance that its manifest lists"):
        assert bench(tmp_path, "sat", pieces="I3")[0]["outcome"] == "answer"


def test_strategies_check_one_another():
    with pytest.warns(UserWarning, match="DISAGREEMENT"):
        runs = bench("2x4", [Stunt(act="deny"), "sat"])
    assert [run["outcome"] for run in runs] == ["wrong", "answer"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"instances": []}, "no instances"),
        ({"instances": "absent.json"}, "cannot read absent.json"),
        ({"instances": "."}, "holds no .json"),
        ({"solvers": []}, "no solvers"),
        ({"solvers": "nobody"}, "no solver 'nobody'"),
        ({"solvers": Stunt}, "an object of a Solver class"),
        ({"solvers": tilesat.Solver()}, "needs a name"),
        ({"solvers": [Stunt(), Stunt()]}, "two solvers are both stunt"),
        ({"timeout": 0}, "above zero"),
        ({"timeout": float("inf")}, "finite"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": [-1]}, "seeds"),
        ({"question": "sample"}, "solve, count or estimate"),
        ({"output": "."}, "cannot write"),
        ({"output": "runs.jsonl.gz"}, "plain file"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(
    tmp_path, monkeypatch, change, message
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(tilesat.InputError, match=message):
        bench(**{"instances": "2x2", "solvers": "sat", "output": "runs.jsonl"} | change)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("form", ["object", "file", "folder"])
def test_a_liar_is_caught_by_the_construction_alone(tmp_path, form):
    planted = tilesat.generate("planted", 9, 1)
    tilesat.save(planted, tmp_path / "hard.json")
    source = {"object": planted, "file": tmp_path / "hard.json", "folder": tmp_path}[form]
    with pytest.warns(UserWarning, match=r"tileable \(the construction\).*wrong: stunt:deny"):
        runs = bench(source, [Stunt(act="deny"), Stunt(act="decline")], pieces=None)
    report = tilesat.report(runs)
    assert [score.solver for score in report.ranking] == ["stunt:decline", "stunt:deny"]
    assert report.disagreements and runs[0]["expected_by"] == "construction"


def test_an_edited_instance_inherits_no_answer():
    planted = tilesat.generate("planted", 9, 1)
    edits = [
        {"board": planted.board.without(np.array(planted.board.cells[:1]))},
        {"pieces": "I4"},
        {"meta": planted.meta | {"seed": 2}},
        {"meta": planted.meta | {"parameters": 7}},
    ]
    for edit in edits:
        with pytest.warns(UserWarning, match="the answer in its meta is ignored"):
            [run] = bench(replace(planted, **edit), Stunt(act="deny"), pieces=None)
        assert (run["outcome"], run["expected_status"]) == ("answer", None)


def test_a_logged_lie_is_caught_once_the_answer_is_known(tmp_path):
    planted, log = tilesat.generate("planted", 9, 1), tmp_path / "runs.jsonl"
    options = {"solvers": Stunt(act="deny"), "pieces": None, "output": log}
    assert bench(replace(planted, meta={}), **options)[0]["outcome"] == "answer"
    with pytest.warns(UserWarning, match="DISAGREEMENT"):
        assert bench(planted, **options)[0]["outcome"] == "wrong"
