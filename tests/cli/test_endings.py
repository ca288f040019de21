"""How the real process starts and ends."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from stunts import eventually, gone

TILESAT = [sys.executable, "-m", "tilesat"]
#: Blocking clauses never get through the domino tilings of this board.
ENDLESS = ["12x12", "--pieces", "I2", "--solver", "sat", "--no-presolve"]


@pytest.fixture
def start():
    started = []

    def launch(*arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        process = subprocess.Popen(
            [*TILESAT, *arguments],
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **streams,
        )
        started.append(process)
        return process

    yield launch
    for process in started:
        with process:
            process.kill()


def worker_of(process):
    return eventually(psutil.Process(process.pid).children)[0].pid


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_the_worker_too(start, number, status):
    process = start("count", *ENDLESS, "--json")
    worker = worker_of(process)
    process.send_signal(number)
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, out) == (status, "")
    assert "Traceback" not in errors
    eventually(lambda: gone(worker))


def test_a_crashed_solver_is_one_line(start):
    process = start("count", *ENDLESS, "--json")
    os.kill(worker_of(process), signal.SIGKILL)
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, "")
    assert errors.startswith("error: ") and "SIGKILL" in errors and errors.count("\n") == 1


def test_a_closed_pipe_ends_a_list_quietly(start):
    process = start("list", *ENDLESS, "--json")
    assert process.stdout.readline().startswith('{"tiling"')
    worker = worker_of(process)
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, "")
    assert gone(worker)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["list", *ENDLESS, "--json"]])
def test_a_full_disk_is_one_line(start, arguments):
    with Path("/dev/full").open("w") as full:
        process = start(*arguments, stdout=full)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 2
    assert errors == "error: cannot write the output: No space left on device\n"


def test_a_terminal_sees_progress_and_gets_its_cursor_back(start):
    screen, terminal = pty.openpty()
    process = start("count", *ENDLESS, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    while b"0:00:0" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    while b"interrupted" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert process.wait(60) == 130
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")


SMALL_JOBS = [
    "count 8x8 -p I2",
    "count 2x250 -p I2,O4",
    "count 6x6 -p I2 --rule fault-free",
    "count 4x5 -p tetrominoes:1",
    "solve 6x6",
    "solve 8x8 -p I2",
    "solve 6x10 -p pentominoes:1",
    "export 6x6",
]


@pytest.mark.parametrize("words", SMALL_JOBS)
def test_a_small_job_loads_no_library_that_it_does_not_use(words):
    command = [sys.executable, "-X", "importtime", *TILESAT[1:], *words.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "scipy", "networkx", "ortools"}


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *TILESAT[1:], "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "rich", "numba", "scipy"}
