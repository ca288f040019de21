"""Limits by CPU time and by conflicts, what a cut-off run keeps, and sweeps that share a log."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from stunts import Stunt, at_any_speed, eventually, traced

import tilesat
from tilesat.experiments import read_runs

HARD = tilesat.generate("spaced", 90, 1)
STRIPS = [f"2x{n}" for n in range(1, 9)]


@at_any_speed
def test_a_cpu_limit_does_not_count_waiting(scale):
    options = {"pieces": "I2", "timeout": 0.3 * scale}
    assert tilesat.bench("2x2", Stunt(nap=0.8 * scale), **options)[0]["outcome"] == "timeout"
    [run] = tilesat.bench("2x2", Stunt(nap=0.8 * scale), limit_by="cpu", **options)
    assert (run["outcome"], run["limit_by"]) == ("answer", "cpu")
    assert "starved" in str(tilesat.report([run]))


def test_a_cpu_limit_ends_the_busy_and_the_sleeping():
    runs = tilesat.bench(HARD, ["sat", "auto"], timeout=0.4, limit_by="cpu")
    assert all(run["outcome"] == "timeout" and run["cpu_seconds"] >= 0.4 for run in runs)
    [run] = tilesat.bench("2x2", Stunt(nap=99), pieces="I2", timeout=0.1, limit_by="cpu")
    assert run["outcome"] == "timeout"


@pytest.mark.parametrize(
    "solver", ["sat", "sat:glucose4", "sat:lingeling", "cpsat", "height", "auto", "maxsat"]
)
def test_a_spent_budget_is_a_cut_off_run_with_its_statistics(solver):
    easy_enough = solver in ("sat:lingeling", "maxsat")  # They cannot be stopped in a call.
    instance = tilesat.generate("twisted", 15, 1) if easy_enough else HARD
    [run] = tilesat.bench(instance, solver, timeout=60, conflicts=200)
    assert (run["outcome"], run["status"], run["conflict_limit"]) == ("budget", "unknown", 200)
    assert run["stats"]["conflicts"] >= 200


def test_a_solver_s_own_budget_cuts_a_run_off_too_but_declines_a_question():
    solvers = ["sat:max_conflicts=50", "belief:sweeps=50", "profile:max_states=50"]
    runs = tilesat.bench(tilesat.generate("twisted", 15, 1), solvers, timeout=60)
    assert [run["outcome"] for run in runs] == ["budget"] * 3
    with pytest.raises(tilesat.Declined, match="undecided after 50"):
        tilesat.solve(HARD, solver=solvers[0])


def test_a_budget_leaves_the_search_as_it_is_and_a_higher_one_redoes_the_run(tmp_path):
    instance, log = tilesat.generate("twisted", 15, 1), tmp_path / "runs.jsonl"
    for budget in 100, 100, 50, 10**6, 10**7:
        [run] = tilesat.bench(instance, "sat", timeout=60, conflicts=budget, output=log)
    assert [each["outcome"] for each in read_runs(log)] == ["budget", "answer"]
    alone = tilesat.solve(instance, solver="sat", presolve=False)
    assert run["stats"]["conflicts"] == alone.stats["conflicts"] > 1000


@pytest.mark.parametrize(
    ("solver", "statistic"),
    [
        *((each, "conflicts") for each in ("sat", "sat:glucose4", "cpsat", "maxsat", "height")),
        *((each, "conflicts") for each in ("dimacs:cadical", "dimacs:minisat")),
        ("opb:clasp,args=--stats", "conflicts"),
        ("dlx", "nodes"),
        ("backtrack", "nodes"),
    ],
)
@at_any_speed
def test_a_run_that_is_cut_off_by_time_keeps_its_statistics(solver, statistic, capfd, scale):
    if not shutil.which(
        program := tilesat.Strategy.of(solver).solver.settings.get("program", "sh")
    ):
        pytest.skip(f"needs {program}")
    [run] = tilesat.bench(HARD, solver, timeout=0.9 * scale, limit_by="cpu")
    if chatter := capfd.readouterr().err:
        pytest.fail(chatter)
    assert run["outcome"] == "timeout" and run["stats"].get(statistic, 0) > 0


def test_optimisers_log_their_optimum_or_their_bounds(tmp_path):
    options = {"question": "optimize", "pieces": "O4", "output": tmp_path / "runs.jsonl"}
    runs = tilesat.bench("5x5", ["cpsat", "maxsat"], goal="max-cover", timeout=60, **options)
    runs += tilesat.bench("5x5", "cpsat", goal="min-maximal", timeout=60, **options)
    assert [(run["status"], run["value"]) for run in runs] == [("optimal", n) for n in (16, 16, 4)]
    options |= {"pieces": "X5", "goal": "max-cover"}
    [run] = tilesat.bench("20x20", "cpsat", conflicts=30, timeout=60, **options)
    assert run["value"] is None and 0 <= run["lower"] < run["upper"]
    assert not tilesat.report(options["output"]).disagreements


def sweep(trace, log, nap, gate=""):
    call = (
        f"{STRIPS}, Stunt(nap={nap}, gate={str(gate)!r}, trace={str(trace)!r}), output={str(log)!r}"
    )
    program = (
        "import tilesat; from stunts import Stunt; "
        f"assert len(tilesat.bench({call}, pieces='I2', timeout=99)) == 8"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.Popen([sys.executable, "-c", program], env=environment)


def test_two_sweeps_share_the_runs(tmp_path):
    (trace := tmp_path / "trace").mkdir()
    with sweep(trace, log := tmp_path / "runs.jsonl", 0.4) as one, sweep(trace, log, 0.4) as other:
        assert one.wait() == other.wait() == 0
    assert sorted(run["instance"] for run in read_runs(log)) == STRIPS
    assert [columns for columns, *_ in traced(trace)] == list(range(1, 9))


def test_so_do_two_threads(tmp_path):
    def one(_):
        return tilesat.bench(STRIPS, "sat", pieces="I2", timeout=99, output=tmp_path / "runs.jsonl")

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(one, "ab")
    assert first == second and len(read_runs(tmp_path / "runs.jsonl")) == 8


def test_the_run_of_a_sweep_that_dies_is_taken_over(tmp_path):
    (trace := tmp_path / "trace").mkdir()
    log, gate = tmp_path / "runs.jsonl", tmp_path / "gate"
    solver = Stunt(gate=gate, trace=trace)
    with sweep(trace, log, 0.0, gate) as doomed:
        eventually(lambda: traced(trace))
        doomed.send_signal(signal.SIGSTOP)  # It keeps its claim until the other has passed by.
        gate.touch()
        options = {"pieces": "I2", "timeout": 99, "output": log}
        runs = tilesat.bench(
            STRIPS[:3], solver, progress=lambda _, done: done > 0.6 and doomed.kill(), **options
        )
        doomed.kill()
    assert [run["outcome"] for run in runs] == ["answer"] * 3
    assert sorted(run["instance"] for run in read_runs(log)) == STRIPS[:3]
