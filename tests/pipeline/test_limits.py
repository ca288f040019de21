"""Limits, crashes and refusals, through real worker processes."""

import os
import signal

import psutil
import pytest
from stunts import Stunt, at_any_speed

import tilesat
from tilesat import Declined, InputError, LimitReached, SolverError, Tiling, Unknown, WrongAnswer
from tilesat.runtime.server_link import close_idle_servers

SOLVERS = ["sat", "cpsat", "dlx", "backtrack", "bitboard", "profile"]


@pytest.fixture(autouse=True)
def no_process_is_left():
    """Servers wait for the next call, but no other process is left, and they end when told to."""
    close_idle_servers()
    before = set(psutil.Process().children(recursive=True))
    yield
    close_idle_servers()
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("solver", [*SOLVERS, "auto"])
def test_a_time_limit_gives_no_count(solver):
    result = tilesat.count("27x27", "I3", solver=solver, timeout=0.3)
    assert isinstance(result, Unknown) and result.cause == "time"
    assert not hasattr(result, "count") and "count" not in result.to_json()


@at_any_speed
def test_a_count_that_is_cut_off_keeps_what_it_found(scale):
    assert tilesat.count("12x12", "I2", solver="dlx", timeout=1.5 * scale).at_least


@at_any_speed
def test_an_optimisation_that_is_cut_off_keeps_its_best_fill(scale):
    class Dawdler(tilesat.Solver):
        name, questions = "dawdler", frozenset({"optimize"})

        def optimize(self, instance, question, run):
            run.improved(Tiling([("O4", [(0, 0), (0, 1), (1, 0), (1, 1)])]))
            run.bounded(-20)
            signal.pause()

    result = tilesat.optimize(
        ".....\n" + "#####\n" * 5, "O4", goal="max-cover", solver=Dawdler(), timeout=scale
    )
    assert result.bounds == (4, 20)
    assert next(iter(result.best)).cells[0] == (1, 0)


def test_a_memory_limit():
    limit = psutil.Process().memory_info().rss / 1e9 + 0.3
    assert tilesat.count("36x36", "I3", solver="profile", memory=limit).cause == "memory"


def test_a_stream_ends_by_its_limit_or_by_being_closed():
    with pytest.raises(LimitReached, match="time"):
        for _ in tilesat.tilings("12x12", "I2", solver="dlx", timeout=0.3):
            pass
    stream = tilesat.tilings("12x12", "I2", solver="cpsat")
    assert len(next(stream)) == 72
    stream.close()


@pytest.mark.parametrize(
    ("stunt", "error", "message"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), SolverError, "by signal SIGKILL"),
        (lambda: 1 / 0, SolverError, "ZeroDivisionError"),
        (lambda: Tiling([("I2", [(0, 0), (0, 1)])]), WrongAnswer, "is not covered"),
    ],
)
def test_a_bad_solver_is_reported(stunt, error, message):
    class Bad(tilesat.Solver):
        name = "bad"

        def solve(self, instance, question, run):
            return stunt()

    with pytest.raises(error, match=message):
        tilesat.solve("4x4", "I2", solver=Bad())


@pytest.mark.parametrize(
    ("solver", "error", "message"),
    [
        ("sat:kissat404", Declined, "not incremental"),
        ("cpsat:num_workers=2", Declined, "miscounts"),
        ("cpsat:max_deterministic_time=0", Declined, "stopped early"),
        ("kenyon", Declined, "does not count"),
        ("nothing", InputError, "no solver 'nothing'"),
        ("sat:walksat", InputError, "no back end"),
        ("sat:encoding=unary", InputError, "no encoding"),
        ("cpsat:speed=9", InputError, "no parameter"),
        ("cpsat:relative_gap_limit=0.5", InputError, "keep answers exact"),
        ("dlx:fast", InputError, "KEY=VALUE"),
        ("backtrack:early_exit=maybe", InputError, "on or off"),
    ],
)
def test_a_named_solver_is_used_or_refuses(solver, error, message):
    with pytest.raises(error, match=message):
        tilesat.count("6x6", "I2", solver=solver)


@pytest.mark.parametrize("solver", ["sat", "sat:glucose4", "cpsat", "auto:without=belief"])
def test_a_budget_of_conflicts_ends_a_question(solver):
    result = tilesat.solve(tilesat.generate("spaced", 60, 3), solver=solver, conflicts=50)
    assert (result.status, result.cause) == ("unknown", "budget")


def test_a_count_under_a_budget_has_the_same_bound_every_time():
    bounds = {tilesat.count("8x8", "I2", solver="sat", conflicts=300).at_least for _ in range(3)}
    assert len(bounds) == 1 and bounds.pop() > 1


def test_a_budget_that_would_end_nothing_is_refused():
    with pytest.raises(tilesat.InputError, match="dlx counts no conflicts"):
        tilesat.count("4x4", "I2", solver="dlx", conflicts=10)


@at_any_speed
def test_a_limit_on_cpu_time_does_not_count_waiting(scale):
    sleeper = Stunt(nap=1.5 * scale)
    asked = {"solver": sleeper, "timeout": 0.5 * scale, "presolve": False}
    assert tilesat.solve("2x2", "I2", **asked).status == "unknown"
    assert tilesat.solve("2x2", "I2", limit_by="cpu", **asked).status == "tileable"
    busy = tilesat.count("12x12", "I2", solver="sat", timeout=0.3, limit_by="cpu")
    assert busy.status == "unknown" and busy.stats["cpu_seconds"] >= 0.3
