"""Small random instances, and a way to ask about them without a worker process."""

import math
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from tilesat import Board, Instance, Piece, Run, Strategy
from tilesat.model import Enumerate, Sample
from tilesat.model.catalogue import named
from tilesat.pipeline.performing import perform_here
from tilesat.pipeline.request import Request
from tilesat.runtime.checkpoints import Checkpoint
from tilesat.runtime.events import Streamed
from tilesat.runtime.executor import Executor

FLAT = [(1, 5), (2, 3), (3, 3), (2, 6), (3, 4), (4, 3), (4, 4), (5, 2)]
SOLID = [(2, 2, 2), (2, 2, 3), (1, 3, 3)]
SHAPES = [
    *(named(name)[0] for name in ("I1", "I2", "I2", "I3", "L3", "L3", "O4", "T4", "S4", "L4")),
    Piece("gapped", [(0, 0), (0, 2)]),
    Piece("skew", [(0, 1), (1, 0)]),
    Piece("twin", [(0, 0), (0, 1)]),
    Piece("mirror-L4", [(0, 1), (1, 1), (2, 1), (2, 0)]),
]
SUPPLIES = [(0, None)] * 6 + [(1, 1), (0, 1), (2, 2), (1, 3), (0, 2), (2, None), (0, 0)]


@st.composite
def instances(draw, most_cells=12):
    """Holes, optional cells, wrapping, space, odd pieces, counts, turns and weights."""
    size = draw(st.sampled_from([s for s in FLAT * 2 + SOLID if math.prod(s) <= most_cells]))
    kinds = draw(st.sampled_from([[1], [1], [1] * 6 + [0], [1, 1, 1, 2], [1, 1, 2, 0], [2]]))
    cells = math.prod(size)
    grid = draw(st.lists(st.sampled_from(kinds), min_size=cells, max_size=cells))
    wrap = draw(st.sampled_from([(), (), (), (), (1,), (0, 1)]))
    shapes = draw(
        st.lists(st.sampled_from(SHAPES), min_size=1, max_size=3, unique_by=lambda p: p.name)
    )
    pieces = []
    for shape in shapes:
        least, most = draw(st.sampled_from(SUPPLIES))
        turn = draw(st.sampled_from([None, None, "free", "rotate", "fixed"]))
        weight = draw(st.sampled_from([1, 1, 2, 7, 0, -3, 10**12]))
        pieces.append(replace(shape, least=least, most=most, turn=turn, weight=weight))
    return Instance(Board.from_grid(np.reshape(grid, size), wrap), pieces)


def bar_region(random, side, across=3, down=3, bars=12, moved=0):
    """Return a union of random bars, in which a few cells are then toggled."""
    grid = np.zeros((side, side), bool)
    for _ in range(bars):
        rows, cols = random.choice([(1, across), (down, 1)])
        row, col = random.randrange(side - rows + 1), random.randrange(side - cols + 1)
        if not grid[row : row + rows, col : col + cols].any():
            grid[row : row + rows, col : col + cols] = True
    for value in [False, True] * moved:
        if len(places := np.argwhere(grid != value)):
            grid[tuple(random.choice(places.tolist()))] = value
    pieces = [replace(named(size)[0], turn="fixed") for size in (f"1x{across}", f"{down}x1")]
    return Instance(Board.from_grid(grid), pieces)


def notched_square(side):
    """Return a region for 3-bars like `twisted`, but of any side from 9 up."""
    return Instance(Board((side, side), [(0, 2), (0, 4), (0, 6)]), "I3")


def run_on(jobs, **fields):
    """Return a run on some cores."""
    return Run(executor=Executor(jobs), **fields)


def ask(instance, question, solver="auto", presolve=False, jobs=1, seed=0, checkpoint=None):
    executor = Executor(jobs, checkpoint=Checkpoint(checkpoint) if checkpoint else None)
    run = Run(executor=executor, seed=seed)
    request = Request(instance, question, Strategy.of(solver).solver, run, presolve=presolve)
    if not isinstance(question, Enumerate | Sample):
        return perform_here(request)
    events = []
    request(events.append)
    return [event.solution for event in events if isinstance(event, Streamed)]
