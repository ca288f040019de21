"""Programs that call tilesat have threads, signal handlers and libraries of their own.

Each host is a new interpreter, since what goes wrong is in first calls and in process-wide state.
"""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from stunts import Stunt, at_any_speed, eventually, gone, host

import tilesat


def test_first_calls_from_a_pool_of_threads():
    assert (
        host("""
        import time, tilesat
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(4) as pool:
            futures = []
            for solver in "dlx", "profile", "bitboard", "auto":
                futures.append(pool.submit(lambda s: tilesat.count("6x6", solver=s), solver))
                time.sleep(0.1)
        print(*(future.result().count for future in futures), tilesat.count("6x6").count)
    """)
        == ["64"] * 5
    )


def test_a_thread_that_compiles_neither_blocks_a_run_nor_stops_its_clock():
    assert (
        host("""
        import threading, numba, tilesat
        from numba.extending import overload
        tilesat.count("3x3")
        compiling, finished = threading.Event(), threading.Event()
        def slow(): ...
        @overload(slow)
        def typed():
            compiling.set()
            finished.wait()
            return lambda: 1
        thread = threading.Thread(target=numba.njit(lambda: slow()))
        thread.start()
        compiling.wait()
        results = [tilesat.solve("6x6", solver=name) for name in ("dlx", "sat", "auto")]
        results.append(tilesat.count("3x3"))
        finished.set()
        print(*(result.seconds > 0 for result in results))
    """)
        == ["True"] * 4
    )


def test_a_stream_outlives_the_thread_that_began_it():
    stream = tilesat.tilings("6x6", "I2", solver="dlx")
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(next, stream).result()
    assert len({first, *stream}) == 6728


def test_a_host_that_ignores_its_children():
    assert host("""
        import os, signal, tilesat
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        class Dies(tilesat.Solver):
            name = "dies"
            def solve(self, *_): os.kill(os.getpid(), signal.SIGKILL)
        print(tilesat.solve("6x6").status, tilesat.count("30x30", timeout=0.2).status)
        print(tilesat.bench("3x3", "sat", timeout=60, cold=True)[0]["status"])
        try:
            tilesat.solve("6x6", solver=Dies())
        except tilesat.SolverError as error:
            print("SIGKILL" in str(error))
    """) == ["tileable", "unknown", "tileable", "True"]


def test_no_other_library_is_changed():
    assert host("""
        import os, tilesat
        environment = dict(os.environ)
        tilesat.count("6x6"), tilesat.solve("6x6", solver="dlx")
        from numba.core import event
        from numba.np import arraymath
        print(arraymath._HAVE_BLAS, any(event._registered.values()), environment == os.environ)
    """) == ["True", "False", "True"]


def test_a_host_with_threads_is_never_forked_for_a_solver_from_a_notebook():
    assert host("""
        import os, threading, tilesat
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        os.register_at_fork(before=lambda: print("forked"))
        def make(number):
            class Local(tilesat.Solver):
                name = "local"
                def count(self, instance, question, run): return number * FACTOR
            return Local()
        for FACTOR in 1, 2:
            print(tilesat.count("4x4", "I2", solver=make(18)).count)
        print(tilesat.solve("6x10", "pentominoes:1").status)
        print(tilesat.bench("3x3", [make(1), "sat"], question="count", timeout=60)[0]["count"])
    """) == ["18", "36", "tileable", "2"]


def test_a_solver_that_cannot_be_sent_is_refused_by_a_host_with_threads():
    solver = Stunt()
    solver.stream = (n for n in ())
    with ThreadPoolExecutor(1) as pool:
        refusal = pool.submit(tilesat.solve, "2x2", "I2", solver=solver).exception()
    assert isinstance(refusal, tilesat.InputError)
    assert "cannot pickle 'generator'" in str(refusal) and "has threads" in str(refusal)


def test_a_host_without_threads_is_forked_for_it():
    assert host("""
        import numpy, tilesat
        numpy.ones((300, 300)) @ numpy.ones((300, 300))  # The threads of OpenBLAS do no harm.
        class Odd(tilesat.Solver):
            name, stream = "odd", (n for n in ())
            def count(self, instance, question, run): return 36
        print(tilesat.count("4x4", "I2", solver=Odd()).count)
        print(tilesat.bench("4x4", Odd(), pieces="I2", question="count", timeout=600)[0]["count"])
    """) == ["36", "36"]


def test_a_host_that_has_used_highs():
    assert host("""
        import warnings, scipy.optimize, tilesat
        with warnings.catch_warnings(action="ignore"):  # As it would on eight cores.
            scipy.optimize.linprog([1], bounds=[(0, 1)], options={"threads": 4})
        class Own(tilesat.Solver):
            name = "own"
            def count(self, instance, question, run):
                import numpy
                weights = numpy.random.default_rng(0).integers(1, 99, (3, 20))
                limits = scipy.optimize.LinearConstraint(weights, ub=400)
                costs = -weights[0] - 9
                scipy.optimize.milp(costs, integrality=1, bounds=(0, 1), constraints=limits)
                return 36
        print(tilesat.optimize("7x7", "T4", goal="max-cover", solver="mip", timeout=100).status)
        print(tilesat.count("4x4", "I2", solver=Own(), timeout=100).status)
    """) == ["optimal", "counted"]


def test_the_children_of_a_host_have_servers_of_their_own():
    assert host("""
        import multiprocessing, tilesat
        def count(side): return tilesat.count((2, side), "I2", solver="sat", timeout=60).count
        print(count(3))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(count, [4, 5, 6, 7]))
        print(count(8))
    """) == ["3", "5", "8", "13", "21", "34"]


def test_a_warm_worker_follows_the_folder_and_the_environment(tmp_path, monkeypatch):
    assert tilesat.count("6x6", solver="dlx").count == 64
    monkeypatch.chdir(tmp_path)
    tilesat.count("6x6", solver="dlx", checkpoint="parts.jsonl")
    assert Path("parts.jsonl").exists()
    monkeypatch.setenv("TILESAT_MAX_PLACEMENTS", "5")
    with pytest.raises(tilesat.InputError, match="TILESAT_MAX_PLACEMENTS"):
        tilesat.count("6x6", solver="dlx")


def test_calls_share_a_server_and_survive_its_death():
    assert host("""
        import psutil, tilesat
        def servers():
            next(tilesat.tilings("12x12", "I2", solver="sat"))
            assert tilesat.count("12x12", "I2", solver="sat", timeout=0.05).status == "unknown"
            assert tilesat.solve("6x6", solver="sat", timeout=60).status == "tileable"
            return psutil.Process().children()
        [first], [second] = servers(), servers()
        first.kill()
        first.wait()
        [third] = servers()
        print(first == second, first == third)
    """) == ["True", "False"]


@pytest.mark.parametrize("whole_group", [True, False])
@at_any_speed
def test_ctrl_z_freezes_the_solver_and_its_clock(whole_group, scale):
    words = f"count 12x12 -p I2 --solver sat --no-presolve --timeout {3 * scale} --json"
    command = [sys.executable, "-m", "tilesat", *words.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as process:
        try:
            family = psutil.Process(process.pid)
            worker = eventually(lambda: family.children(recursive=True)[1:])[0]
            (os.killpg if whole_group else os.kill)(process.pid, signal.SIGTSTP)
            eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
            if whole_group:
                time.sleep(3 * scale)
                os.killpg(process.pid, signal.SIGCONT)
                eventually(lambda: worker.status() != psutil.STATUS_STOPPED)
                assert process.wait(600) == 3 and b'"at_least"' in process.stdout.read()
        finally:
            process.kill()
    eventually(lambda: gone(worker.pid), 20)


def test_a_server_keeps_none_of_the_hosts_pipes_open():
    assert host("""
        import subprocess, tilesat
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as reader:
            print(tilesat.solve("6x6", timeout=60).status)
            reader.stdin.close()
            print(reader.wait(60))
    """) == ["tileable", "0"]
