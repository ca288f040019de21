"""Compile every kernel ahead of its first use, by asking one small question for each variant."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from multiprocessing import get_context
from typing import Any

import numpy as np

from tilesat.api.options import request
from tilesat.checking.rup import flaw_in_proof
from tilesat.cover.named_cover import Problem
from tilesat.errors import Declined
from tilesat.formats.load import load
from tilesat.generators.families import generate
from tilesat.model import (
    Count,
    CountRoutes,
    Estimate,
    FindMarginals,
    Optimize,
    Prove,
    Question,
    Solve,
)
from tilesat.model.route import RouteSpec
from tilesat.pipeline.performing import perform_here
from tilesat.runtime.executor import checked_jobs


def _ask(solver: str, problem: Problem, question: Question[Any]) -> None:
    """Ask in this process, so that the compiler need not warm up again for each question."""
    perform_here(request(problem, question, {"solver": solver, "presolve": False}))


def _thinned_sweeps() -> None:
    # The second board has long keys.
    for instance in [load("6x6", "I3"), load("24x24", "I12")]:
        _ask("thinned", instance, Estimate(error=1))
        _ask("profile", instance, FindMarginals())
    _ask("thinned", load("6x6", "I2,L3:2-4"), Estimate(error=1))


def _exact_sweeps() -> None:
    by_rows = "profile:order=rows,symmetry=off"
    # These have keys of one, two, three and four words.
    for board, bars in [("6x6", "I3"), ("16x16", "I8"), ("20x20", "I10"), ("24x24", "I12")]:
        _ask(by_rows, load(board, bars), Count(mod=10))
        _ask(by_rows, load(board, bars), Optimize("min-pieces"))
    _ask("profile:symmetry=on", load("9x9", "I3"), Count())
    _ask(by_rows, load("16x22", "I2"), Count())  # It grows to three words while layers are large.


def _proofs() -> None:
    _ask("height", generate("twisted", size=15, seed=1), Prove(format="lrat"))
    flaw_in_proof([np.array([[1], [-1]])], ["0"])


def _bitboards() -> None:
    # Bars of 2, 6 and 10 need the three sizes of table. Hexominoes need several blocks a cell.
    for board, bars in [("4x4", "I2"), ("7x6", "I6,I7"), ("10x10", "I10")]:
        _ask("bitboard", load(board, bars), Count())
    for board in ("4x6", "8x9"):
        _ask("bitboard", load(board, "hexominoes"), Solve())
    _ask("bitboard", load("2x2x2", "O4:1,L3:1,I1:1"), Count())


def _other_searches() -> None:
    for solver in ("dlx", "masks", "backtrack:kenyon=off", "beam", "belief", "flips", "kenyon"):
        _ask(solver, load("6x6", "I3"), Solve())
    with suppress(Declined):  # It cannot prove that its packing is the best.
        _ask("windows", load("5x5", "O4"), Optimize("max-cover"))


def _other_counts() -> None:
    _ask("determinant", load("6x6", "I2"), Count())
    _ask("strip", load("4x100000", "I2,L3"), Count(mod=1000))
    _ask("plug", load("12x12", "I1"), CountRoutes(RouteSpec("cycle")))


def _generators() -> None:
    for family in ("planted", "sheared", "hole-free"):
        generate(family, size=12, seed=1)


#: No two of these write to the cache of one kernel at the same time. The slowest come first.
_GROUPS: dict[str, Callable[[], None]] = {
    "exact sweeps": _exact_sweeps,
    "thinned sweeps": _thinned_sweeps,
    "bitboards": _bitboards,
    "other searches": _other_searches,
    "proofs": _proofs,
    "other counts": _other_counts,
    "generators": _generators,
}


def compile_kernels(jobs: int) -> Iterator[str]:
    """Fill numba's cache on so many cores, and yield the name of each group as it is done."""
    n_processes = min(checked_jobs(jobs), len(_GROUPS))
    with ProcessPoolExecutor(n_processes, mp_context=get_context("fork")) as pool:
        names = {pool.submit(compile_group): name for name, compile_group in _GROUPS.items()}
        try:
            for done in as_completed(names):
                done.result()
                yield names[done]
        finally:
            pool.shutdown(cancel_futures=True)
