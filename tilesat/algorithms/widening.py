"""Decide a CNF under guesses, which are given up as the solver's cores blame them.

A *guess* is a literal that most models are thought to satisfy. Many guesses make the formula quick
to decide. If it has no model under them, Glucose names a *core*: some guesses that cannot all hold.
The boldest of those are dropped, and the search goes on with all that it has learnt.
"""

from collections.abc import Iterator

import numpy as np

from tilesat.algorithms.cubes.searcher import NO_PIVOTS, Searcher, Turn
from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array

#: The conflicts in a turn.
_TURN = 5_000
#: The share of a core that is dropped.
_DROPPED_SHARE = 0.35
#: So many guesses of a core are dropped in any case.
_FEWEST_DROPPED = 20


def turns_with_guesses(cnf: Cnf, guesses: Array, seed: int) -> Iterator[Turn]:
    """Yield the turns of the search. The last has a model, which may break guesses, or refutes.

    The safest guess comes first, and the boldest last.
    """
    searcher = Searcher(cnf, NO_PIVOTS, seed, _TURN)
    while True:
        turn = searcher.turn(tuple(guesses.tolist()), [])
        yield turn
        if turn.is_final:
            return
        if turn.core is not None:
            guesses = _without_the_boldest(turn.core, guesses)


def _without_the_boldest(core: tuple[int, ...], guesses: Array) -> Array:
    [blamed] = np.nonzero(np.isin(guesses, core))
    n_dropped = max(_FEWEST_DROPPED, int(_DROPPED_SHARE * len(blamed)))
    return np.delete(guesses, blamed[-n_dropped:])
