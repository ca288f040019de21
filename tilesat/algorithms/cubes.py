"""Decide a CNF with Glucose: alone, or by cube and conquer on threads or on a Dask cluster.

A *cube* is a list of literals that a searcher assumes. The open cubes hold every model, and are
made on demand: a searcher without one halves another's, on the variable that has been most in
dispute there. Assumptions leave learnt clauses true of the whole formula, so the searchers pass
their short ones to each other, as *lemmas*.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from pysat.solvers import Glucose3

from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array
from tilesat.runtime import cluster
from tilesat.runtime.clock import Send
from tilesat.runtime.run import Run

Clause = tuple[int, ...]
Cube = tuple[int, ...]

#: The conflicts in a turn. On a cluster, each turn starts with the loading of the formula.
_TURN, _REMOTE_TURN = 1_000, 20_000
_LONGEST_LEMMA = 10
_DELETION = re.compile(rb"d[^\n]*")


class Turn(NamedTuple):
    """What came of some work on a cube: a ``model``, a ``core`` that has none, or neither."""

    model: Array | None
    core: Cube | None
    lemmas: list[Clause]
    #: The variable on which to halve the cube, or 0.
    pivot: int
    stats: dict[str, int]

    @property
    def is_final(self) -> bool:
        """Whether it decides the whole formula."""
        return self.model is not None or self.core == ()


_Member = Callable[[Cube, list[Clause]], Turn]


def loaded(cnf: Cnf, seed: int, with_proof: bool) -> Glucose3:
    """Return a Glucose that has the formula. A seed other than 0 shuffles the clauses."""
    glucose, random = Glucose3(with_proof=with_proof), np.random.default_rng(seed)
    blocks = [random.permutation(block) for block in cnf.blocks] if seed else cnf.blocks
    for clause in Cnf(cnf.n_variables, blocks).clauses():
        glucose.add_clause(clause)
    return glucose


@dataclass
class _Searcher:
    """One Glucose, loaded at its first turn. Pivots are taken from ``pivots``, if there are any."""

    cnf: Cnf
    pivots: range
    seed: int
    conflicts: int
    _glucose: Glucose3 | None = None
    _heard: int = 0
    _stats: dict[str, int] = field(default_factory=dict)

    def turn(self, cube: Cube, lemmas: list[Clause]) -> Turn:
        """Work on a cube, given all of the others' lemmas so far."""
        if self._glucose is None:
            self._glucose = loaded(self.cnf, self.seed, with_proof=bool(self.pivots))
        glucose, fresh, self._heard = self._glucose, lemmas[self._heard :], len(lemmas)
        glucose.append_formula(fresh)
        self._trace()  # It repeats what it was just told.
        glucose.conf_budget(self.conflicts)
        found = glucose.solve_limited(cube, expect_interrupt=True)  # This lets go of the GIL.
        before, self._stats = self._stats, glucose.accum_stats()
        learnt = np.fromstring(_DELETION.sub(b"", self._trace()).strip(), np.int64, sep=" ")
        return Turn(
            np.array(glucose.get_model(), np.int64) if found else None,
            tuple(glucose.get_core() or ()) if found is False else None,
            _short_clauses(learnt),
            self._pivot(learnt, cube),
            {key: total - before.get(key, 0) for key, total in self._stats.items()},
        )

    def _trace(self) -> bytes:
        """Return the proof since the last call, which is how PySAT shows the learnt clauses."""
        if not (self.pivots and self._glucose):
            return b""
        (file := self._glucose.prfile).seek(0)
        text: bytes = file.read()
        file.seek(0)
        file.truncate()
        return text

    def _pivot(self, learnt: Array, cube: Cube) -> int:
        """Return the variable that the learnt clauses hold most often with both signs."""
        n = self.cnf.n_variables
        uses = np.bincount(n + learnt, minlength=2 * n + 1)
        dispute = uses[n:] * uses[n::-1]
        dispute[[abs(x) for x in cube]] = 0
        dispute[: self.pivots.start] = dispute[self.pivots.stop :] = 0
        return int(dispute.argmax())


def _short_clauses(literals: Array) -> list[Clause]:
    """Return the lemmas among some clauses, each of which ends with 0."""
    ends = np.flatnonzero(literals == 0)
    sizes = np.diff(ends, prepend=-1) - 1
    short = (sizes > 0) & (sizes <= _LONGEST_LEMMA)
    spans = zip(ends[short].tolist(), sizes[short].tolist(), strict=True)
    return [tuple(literals[end - size : end].tolist()) for end, size in spans]


class _Team:
    """The open cubes, who has which, and the lemmas. One searcher at a time may call a method."""

    def __init__(self, size: int, remembers: bool) -> None:
        #: Whether a searcher keeps its own lemmas from turn to turn.
        self.remembers = remembers
        #: The open cubes, each with its pivot.
        self.pivots: dict[Cube, int] = {(): 0}
        self.held: list[Cube | None] = [None] * size
        self.inboxes: list[list[Clause]] = [[] for _ in range(size)]
        self.model: Array | None = None
        self.splits = 0

    def assign(self, member: int) -> Cube:
        """Return a searcher's own cube, a free one, or half of another's; else it doubles one."""
        if (own := self.held[member]) is not None and own in self.pivots:
            return own
        free = [cube for cube in self.pivots if cube not in self.held]
        ripe = [cube for cube, pivot in self.pivots.items() if pivot]
        if not free and ripe:
            pivot = self.pivots.pop(whole := min(ripe, key=len))
            free = [(*whole, -pivot), (*whole, pivot)]
            self.pivots |= dict.fromkeys(free, 0)
            self.held = [free[1] if cube == whole else cube for cube in self.held]
            self.splits += 1
        self.held[member] = free[0] if free else None
        return free[0] if free else min(self.pivots, key=len)

    def report(self, member: int, cube: Cube, turn: Turn) -> None:
        """Take in a turn. A core closes every cube that holds it, and a model ends the search."""
        lemmas = turn.lemmas
        if turn.model is not None:
            self.model, self.pivots = turn.model, {}
        elif turn.core is not None:
            core, lemmas = set(turn.core), [*lemmas, tuple(-x for x in turn.core)]
            self.pivots = {each: p for each, p in self.pivots.items() if not core <= set(each)}
        elif cube in self.pivots:
            self.pivots[cube] = turn.pivot
        for other, inbox in enumerate(self.inboxes):
            inbox += lemmas if other != member or not self.remembers else ()


def decide(cnf: Cnf, pivots: range, run: Run, guesses: Iterable[Cnf] = ()) -> Array | None:
    """Return a model, as its true literals, or ``None`` if there is none.

    A model of one of the ``guesses`` will do as well. All searchers but the first work through
    those, each alone, before they join in.
    """
    if cnf.has_empty_clause:
        return None
    alone = run.jobs == 1 and not run.scheduler
    first = _Searcher(cnf, range(0) if alone else pivots, run.seed, _TURN)
    while True:
        turn = first.turn((), [])
        run.record(**turn.stats)
        if turn.is_final:
            return turn.model
        if not alone:
            break
    members: list[_Member]
    with ExitStack() as stack:
        if run.scheduler:
            dask = stack.enter_context(cluster.Cluster(run.scheduler))
            members = [
                partial(_remotely, dask, _Searcher(cnf, pivots, run.seed + n, _REMOTE_TURN))
                for n in range(dask.threads)
            ]
        else:
            others = (_Searcher(cnf, pivots, run.seed + n, _TURN) for n in range(1, run.jobs))
            members = [searcher.turn for searcher in (first, *others)]
        return _conquer(members, turn, iter(guesses), run)


def _conquer(members: list[_Member], first: Turn, guesses: Iterator[Cnf], run: Run) -> Array | None:
    team, lock = _Team(len(members), remembers=not run.scheduler), threading.Lock()
    team.report(0, (), first)

    def next_guess() -> Cnf | None:
        with lock:
            return next(guesses, None) if team.pivots else None

    def explore(guess: Cnf) -> None:
        searcher, settled = _Searcher(guess, range(0), run.seed, _TURN), guess.has_empty_clause
        while team.pivots and not settled:
            settled = (turn := searcher.turn((), [])).is_final
            with lock:
                run.record(**turn.stats)
                if turn.model is not None:
                    team.model, team.pivots = turn.model, {}

    def serve(member: int) -> None:
        while member and (guess := next_guess()):
            explore(guess)
        while True:
            with lock:
                if not team.pivots:
                    return
                cube, lemmas = team.assign(member), team.inboxes[member].copy()
            turn = members[member](cube, lemmas)
            with lock:
                team.report(member, cube, turn)
                run.record(**turn.stats)

    with ThreadPoolExecutor(len(members)) as threads:
        serving = [threads.submit(serve, member) for member in range(len(members))]
        wait(serving, return_when=FIRST_EXCEPTION)
        with lock:
            team.pivots = {}
    for each in serving:
        each.result()
    run.record(splits=team.splits)
    return team.model


@dataclass
class _Errand:
    """A turn, as work for another machine."""

    searcher: _Searcher
    cube: Cube
    lemmas: list[Clause]

    def __call__(self, send: Send) -> Turn:
        return self.searcher.turn(self.cube, self.lemmas)


def _remotely(dask: cluster.Cluster, searcher: _Searcher, cube: Cube, lemmas: list[Clause]) -> Turn:
    [turn] = dask.map(cluster.launched, [_Errand(searcher, cube, lemmas)])
    return turn
