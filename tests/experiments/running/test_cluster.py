"""A real scheduler and real worker processes, all on 127.0.0.1."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from stunts import Stunt, eventually, gone, traced

import tilesat
from tilesat.experiments import read_runs


def test_workers_need_no_files_and_take_a_class_from_a_script(scheduler, tmp_path):
    class Answer(tilesat.Solver):
        name = "fibonacci"

        def count(self, instance, question, run):
            return round(1.618034 ** (instance.board.size[1] + 1) / 5**0.5)

    files = [tmp_path / f"{n}.txt" for n in (4, 9)]
    for file in files:
        file.write_text(("#" * int(file.stem) + "\n") * 2)

    def remove_files(text, done):
        for file in files:
            file.unlink(missing_ok=True)

    options = {"question": "count", "pieces": "I2", "progress": remove_files}
    runs = tilesat.bench(files, ["sat", Answer()], timeout=30, scheduler=scheduler, **options)
    assert [run["count"] for run in runs] == ["5", "5", "55", "55"]


def test_a_worker_killed_midway_loses_no_run_and_doubles_none(scheduler, tmp_path):
    (trace := tmp_path / "trace").mkdir()
    log, boards, victims = tmp_path / "runs.jsonl", [f"2x{n}" for n in range(1, 9)], []

    gate = tmp_path / "gate"

    def kill_a_busy_worker():
        try:
            *_, runner = eventually(lambda: traced(trace))[-1]
            victims.append(psutil.Process(runner).ppid())
            assert victims[0] in [child.pid for child in psutil.Process().children()]
            os.kill(victims[0], signal.SIGKILL)
        finally:
            gate.touch()

    options = {"pieces": "I2", "output": log, "timeout": 600, "scheduler": scheduler}
    with ThreadPoolExecutor(1) as thread:
        killing = thread.submit(kill_a_busy_worker)
        tilesat.bench(boards, Stunt(gate=gate, trace=trace), **options)
    killing.result()
    assert victims and gone(*victims)
    logged = sorted((run["instance"], run["status"]) for run in read_runs(log))
    assert logged == [(board, "tileable") for board in boards]
    eventually(lambda: gone(*(pid for _, *own in traced(trace) for pid in own)), 30)


def test_an_interrupted_experiment_leaves_nothing_running_on_the_workers(scheduler, tmp_path):
    def interrupt(text, done):
        if done:
            eventually(lambda: traced(tmp_path))
            raise KeyboardInterrupt

    solvers = [Stunt(), Stunt(act="spawn", trace=tmp_path)]
    with pytest.raises(KeyboardInterrupt):
        options = {"pieces": "I2", "progress": interrupt}
        tilesat.bench("2x2", solvers, timeout=99, scheduler=scheduler, **options)
    [[_, *pids]] = traced(tmp_path)
    eventually(lambda: gone(*pids), 30)


def test_without_dask_the_extra_is_named(monkeypatch, scheduler):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(tilesat.Declined, match=r"\.\[dask\]"):
        tilesat.bench("3x3", "sat", timeout=1, scheduler=scheduler)
