"""Let one searcher or a team of them decide a formula, in turns that an executor does."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial

from tilesat.algorithms.cubes.searcher import NO_PIVOTS, Searcher, Turn
from tilesat.algorithms.cubes.team import Team
from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array
from tilesat.runtime.executor import Pool
from tilesat.runtime.run import Run

#: The conflicts in a turn.
_TURN = 1_000
#: The conflicts in a turn that is done in another process, which must load the formula afresh.
_LONG_TURN = 20_000


def decide(cnf: Cnf, pivots: range, run: Run, guesses: Iterable[Cnf] = ()) -> Array | None:
    """Return a model, as its true literals, or ``None`` if there is none.

    ``pivots`` are the variables on which cubes may be split. ``guesses`` are other formulas, whose
    models will do as well but whose refutation proves nothing. All searchers but the first work
    through those, each alone, before they join in. A lone searcher ignores both.
    """
    if cnf.has_empty_clause:
        return None
    if run.jobs == 1 and not run.executor.is_remote:
        return _decide_alone(cnf, run)
    # One turn here decides an easy formula without a pool, and finds the first pivot for a hard
    # one.
    first = Searcher(cnf, pivots, run.seed, _TURN)
    opening = first.turn((), [])
    run.record(**opening.stats)
    if opening.is_final:
        return opening.model
    with run.executor.pool() as pool:
        conflicts = _TURN if pool.shares_memory else _LONG_TURN
        searchers = [Searcher(cnf, pivots, run.seed + n, conflicts) for n in range(pool.size)]
        if pool.shares_memory:
            searchers[0] = first
        return _Conquest(searchers, pool, iter(guesses), run).model(opening)


def _decide_alone(cnf: Cnf, run: Run) -> Array | None:
    searcher = Searcher(cnf, NO_PIVOTS, run.seed, _TURN)
    while True:
        turn = searcher.turn((), [])
        run.record(**turn.stats)
        if turn.is_final:
            return turn.model


class _Conquest:
    """A thread for each searcher, which fetches cubes from the team and has the pool do turns."""

    def __init__(
        self, searchers: list[Searcher], pool: Pool, guesses: Iterator[Cnf], run: Run
    ) -> None:
        self.searchers = searchers
        self.pool = pool
        self.guesses = guesses
        self.run = run
        self.team = Team(len(searchers), members_remember=pool.shares_memory)
        self.lock = threading.Lock()

    def model(self, opening: Turn) -> Array | None:
        """Search to the end, after the first member's ``opening`` turn on the whole formula."""
        self.team.report(0, (), opening)
        members = range(len(self.searchers))
        with ThreadPoolExecutor(len(members)) as threads:
            serving = [threads.submit(self._serve, member) for member in members]
            wait(serving, return_when=FIRST_EXCEPTION)
            with self.lock:
                self.team.stop()
        for future in serving:
            future.result()  # It raises what its member raised.
        self.run.record(splits=self.team.splits)
        return self.team.model

    def _serve(self, member: int) -> None:
        """Do one member's turns until the search is over. The lock is not held during a turn."""
        if member > 0:
            for guess in iter(self._next_guess, None):
                self._try_guess(guess)
        while True:
            with self.lock:
                if self.team.is_done:
                    return
                cube = self.team.assign(member)
                lemmas = self.team.inboxes[member].copy()
            turn = self.pool.call(partial(self.searchers[member].turn, cube, lemmas))
            with self.lock:
                self.team.report(member, cube, turn)
                self.run.record(**turn.stats)

    def _next_guess(self) -> Cnf | None:
        with self.lock:
            return None if self.team.is_done else next(self.guesses, None)

    def _try_guess(self, guess: Cnf) -> None:
        searcher = Searcher(guess, NO_PIVOTS, self.run.seed, _TURN)
        is_settled = guess.has_empty_clause
        while not is_settled and not self.team.is_done:
            turn = searcher.turn((), [])
            is_settled = turn.is_final
            with self.lock:
                self.run.record(**turn.stats)
                if turn.model is not None:
                    self.team.stop(turn.model)
