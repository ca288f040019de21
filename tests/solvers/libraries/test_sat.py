import subprocess
import sys

import pysat.solvers
import pysolvers
import pytest

import tilesat
from tilesat.algorithms.interrupts import interruptible
from tilesat.solvers.libraries import sat


@pytest.mark.parametrize("backend", sorted(set(sat.BACKENDS.values())))
def test_every_pysat_back_end_solves(backend):
    if backend == "cryptosat":
        pytest.importorskip("pycryptosat")
    options = {"solver": f"sat:{backend}", "presolve": False}
    assert tilesat.solve("6x6", "I4", **options).status == "untileable"
    for board, tilings in ("6x6", 64), ("0x0", 1), ("??\n", 1), ("???\n", 2):
        assert tilesat.solve(board, "I3", **options).status == "tileable"
        if not backend.startswith("kissat"):
            assert tilesat.count(board, "I3", **options).count == tilings


@pytest.mark.parametrize("backend", ["cadical195", "glucose4"])
@pytest.mark.parametrize("budget", [2**31, 2**32 + 1, 2**64 + 1])
def test_a_large_budget_of_conflicts_does_not_wrap(backend, budget):
    solver = f"sat:{backend},max_conflicts={budget},presolve=off"
    assert tilesat.solve(tilesat.generate("chessboard", 8), solver=solver).status == "untileable"


def test_a_budget_is_spent_in_slices(monkeypatch):
    from instances_for_tests import ask

    from tilesat.model.questions import Solve

    monkeypatch.setattr(sat, "_LARGEST_BUDGET", 20)
    board = tilesat.generate("chessboard", 8)
    assert ask(board, Solve(), "sat:max_conflicts=1000000").status == "untileable"
    with pytest.raises(tilesat.Declined, match="after 50 conflicts"):
        ask(board, Solve(), "sat:max_conflicts=50")
    with pytest.raises(tilesat.InputError, match="at least 0"):
        tilesat.solve(board, solver="sat:max_conflicts=-1")


def test_without_pycryptosat_its_back_end_names_the_extra():
    program = (
        "import sys; sys.modules['pycryptosat'] = None; from tilesat.cli import main; "
        "main(['count', '6x6', '--solver', 'sat:cms'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install '.[cms]'" in done.stderr


def test_bounded_variable_addition_refutes_and_never_aborts():
    options = {"solver": "sat:cadical300,factor=1", "presolve": False}
    with pytest.raises(tilesat.Declined, match="cannot read a model once factor"):
        tilesat.count("6x6", "I2", **options)
    assert tilesat.solve(tilesat.generate("twisted", 15, 1), **options).status == "untileable"
    with pytest.raises(tilesat.Declined, match="cannot read a model once factor"):
        tilesat.solve(tilesat.generate("planted", 30, 1), **options)


def test_a_back_end_that_is_interrupted_in_its_search_is_never_freed():
    backend = pysat.solvers.Solver(name="cadical195")
    with pytest.raises(pysolvers.error), backend, interruptible(backend):
        inner = backend.solver
        raise pysolvers.error("Caught keyboard interrupt")
    assert inner.cadical is not None
