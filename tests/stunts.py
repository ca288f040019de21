"""For the tests of experiments: a solver that misbehaves on request, and made-up runs."""

import contextlib
import functools
import inspect
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

import tilesat
from tilesat.runtime import clock


class Stunt(tilesat.Solver):
    """Tiles 2 x n with upright dominoes, after doing its ``act``.

    In the folder ``trace`` each run leaves a file, which holds the ids of its processes. It then
    waits until the file ``gate`` exists.
    """

    name = "stunt"
    main_setting = "act"
    defaults = {"act": "behave", "nap": 0.0, "loading": 0.0, "trace": "", "gate": ""}  # noqa: RUF012

    def solve(self, instance, question, run):
        act, columns = self.settings["act"], instance.board.size[1]
        pids = [os.getpid(), os.getppid()]
        if act == "spawn":
            pids.append(subprocess.Popen(["sleep", "60"]).pid)
        if self.settings["trace"]:
            Path(self.settings["trace"], f"{columns} {' '.join(map(str, pids))}").touch()
        if self.settings["gate"]:
            eventually(Path(self.settings["gate"]).exists)
        with clock.startup():
            time.sleep(self.settings["loading"])
        run.record(seed=run.seed, threads=run.jobs)
        hoard = b"x" * 900_000_000 if act == "hoard" else b""
        time.sleep(60 if hoard or act == "spawn" else self.settings["nap"])
        if act in ("die", "kill-runner"):
            os.kill(os.getpid() if act == "die" else os.getppid(), signal.SIGKILL)
        if act == "raise":
            raise ZeroDivisionError("oops")
        if act == "decline":
            raise tilesat.Declined("not today")
        if act == "deny":
            return tilesat.Untileable("I say so.")
        return tilesat.Tiling(("I2", [(0, c), (1, c)]) for c in range(act == "cheat", columns))


def traced(folder):
    """Return, for each run that `Stunt` began, its board's columns and then its processes."""
    return sorted([int(word) for word in path.name.split()] for path in Path(folder).iterdir())


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def at_any_speed(test):
    """Repeat a test with every time doubled until it passes, so that no machine is too slow for it.

    The test takes ``scale``, by which it multiplies its times. It fails if it does at every scale.
    """
    signature = inspect.signature(test)

    @functools.wraps(test)
    def repeated(**arguments):
        for scale in 1, 2, 4, 8, 16:
            with contextlib.suppress(AssertionError):
                return test(scale=scale, **arguments)
        return test(scale=32, **arguments)

    others = [each for each in signature.parameters.values() if each.name != "scale"]
    repeated.__signature__ = signature.replace(parameters=others)
    return repeated


def gone(*pids):
    def ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, pids))


def made_up(instance, solver, result=1.0, **fields):
    """Return a record. ``result`` is the seconds to a tiling, or another outcome."""
    answered = not isinstance(result, str)
    seconds = result if answered else 10.0
    return {
        "format": 1,
        "instance": instance,
        "digest": instance,
        "family": "",
        "cells": 10 * len(instance),
        "question": "solve",
        "solver": solver,
        "strategy": solver,
        "seed": 0,
        "timeout": 10.0,
        "cold": False,
        "outcome": "answer" if answered else result,
        "status": "tileable" if answered else "unknown",
        "seconds": seconds,
        "elapsed": seconds + 1,
        "stats": {},
        "finished": "2026-01-01T00:00:00.000+00:00",
        "versions": {},
        "machine": {},
    } | fields


def host(program):
    """Return the words that a program prints. It must end well, and warn of nothing."""
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()
