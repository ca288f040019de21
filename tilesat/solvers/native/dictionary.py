"""The broken-profile DP in plain Python, for jobs that are over before numba would have loaded.

It runs the same `Program` as `profile`. A count keeps each layer in a dictionary. A search for
tilings goes depth first, and remembers the states from which there is none.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import Move, Transition, Veto
from tilesat.cover.asking import cover_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import NONE
from tilesat.cover.named_cover import Problem
from tilesat.cover.orders import along_short_side
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.cover.sweep_placing import check_can_sweep
from tilesat.errors import BudgetSpent
from tilesat.model import Array, Count, Counts, Instance
from tilesat.runtime.run import Run
from tilesat.settings import Setting
from tilesat.solvers.bases.cover import CoverSolver

#: A node of the search takes as long as trying so many moves, besides those that it does try.
_MOVES_A_NODE = 40
#: A move's test and want, and the move. Python unpacks a plain tuple faster than it reads fields.
_Choice = tuple[int, int, Move]


class Dictionary(CoverSolver):
    """Counts and finds tilings, about a hundred times more slowly than `profile`."""

    name = "dictionary"
    summary = "broken-profile DP in plain Python; for small jobs, since it loads no kernel"
    features = CoverSolver.features | {"maximal"}
    defaults: ClassVar = {
        "max_moves": Setting(0, "decline if it would try more moves; 0 is no limit", least=0)
    }

    def place(self, instance: Instance) -> Placements:
        return along_short_side(placements(instance))

    def count(self, instance: Problem, question: Count, run: Run) -> Counts:
        cover = cover_for(self.cover_of(instance, run), question)
        program = _program(cover, run)
        origins = program.cover.origin.tolist()
        weights = {}
        if question.weighted:
            weights = {k: cover.weight_of([j]) for k, j in enumerate(origins) if j != NONE}
        moves_to_come = sum(len(step.moves) for step in program.steps)
        moves_left = self._budget
        ways = {0: 1}
        for step in program.steps:
            # The later layers are taken to be at least a quarter as large as this one.
            if len(ways) * moves_to_come / 4 > moves_left:
                raise self._over_budget()
            moves_left -= len(ways) * len(step.moves)
            moves_to_come -= len(step.moves)
            ways = _after(step, ways, weights)
        if question.by is None:
            return ways.get(0, 0)
        return {state // program.mark: number for state, number in ways.items()}

    def solutions(self, cover: ExactCover, run: Run) -> Iterator[Array]:
        program = _program(cover, run)
        if run.seed:
            chance = random.Random(run.seed)
            for step in program.steps:
                chance.shuffle(step.moves)
        for moves in self._paths(program.steps):
            options = [move.option for move in moves if move.option != NONE]
            yield program.cover.original_options(np.array(options, np.int64))

    def _paths(self, steps: Sequence[Transition]) -> Iterator[list[Move]]:
        """Yield the moves of each way from the first step through the last."""
        n_steps = len(steps)
        choices = [[(move.test, move.want, move) for move in step.moves] for step in steps]
        dead_ends: list[set[int]] = [set() for _ in range(n_steps + 1)]
        moves_left = self._budget
        n_found = 0
        path: list[Move] = []
        # For each step on the path: the state before it, its untried moves, and `n_found` on entry.
        stack: list[tuple[int, list[Move], int]] = []
        state = 0
        while True:
            depth = len(path)
            if depth == n_steps:
                stack.append((state, [], n_found))
                n_found += 1
                yield path
            else:
                moves_left -= len(choices[depth]) + _MOVES_A_NODE
                if moves_left < 0:
                    raise self._over_budget()
                untried = _moves_from(
                    state, choices[depth], steps[depth].vetoes, dead_ends[depth + 1]
                )
                stack.append((state, untried, n_found))
            while not stack[-1][1]:
                left_state, _, n_found_before = stack.pop()
                if not stack:
                    return
                if n_found == n_found_before:
                    dead_ends[len(path)].add(left_state)
                path.pop()
            state, untried, _ = stack[-1]
            move = untried.pop()
            path.append(move)
            state += move.delta

    @property
    def _budget(self) -> float:
        return float(self.settings["max_moves"] or math.inf)

    def _over_budget(self) -> BudgetSpent:
        return BudgetSpent(f"it would try over {self.settings['max_moves']:,} moves")


def _program(cover: ExactCover, run: Run) -> Program:
    with run.encoding():
        check_can_sweep(cover)
        return Program(cover)


def _is_vetoed(state: int, vetoes: Sequence[Veto]) -> bool:
    return any(state & veto.test == veto.want for veto in vetoes)


def _after(step: Transition, ways: dict[int, int], weights: dict[int, int]) -> dict[int, int]:
    """Return the number of ways to reach each state after a step, given those before it."""
    following: dict[int, int] = defaultdict(int)
    for test, want, delta, option in step.moves:
        weight = weights.get(option, 1)
        for state, number in ways.items():
            if state & test == want:
                following[state + delta] += number * weight
    if not step.vetoes:
        return following
    return {state: n for state, n in following.items() if not _is_vetoed(state, step.vetoes)}


def _moves_from(
    state: int, choices: list[_Choice], vetoes: Sequence[Veto], dead_ends: set[int]
) -> list[Move]:
    """Return the moves that a state may take, other than into a known dead end, in reverse."""
    moves = [
        move
        for test, want, move in reversed(choices)
        if state & test == want and state + move.delta not in dead_ends
    ]
    if not vetoes:
        return moves
    return [move for move in moves if not _is_vetoed(state + move.delta, vetoes)]


SOLVER = Dictionary
