"""Count the walks of any length through your own automaton, by the transfer-matrix method.

Rules that pieces cannot express, such as colours that must differ, often fit a strip all the
same: say what one column must know of those before it, and in how many ways each such state leads
to each next one.

>>> def step(last):  # Words of 0 and 1 with no 11.
...     return [(0, 1)] if last else [(0, 1), (1, 1)]
>>> words = Automaton(0, step)
>>> words.series(6).counts
(2, 3, 5, 8, 13, 21)
>>> words.count(10**18, mod=10**9)
21484376
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from tilesat.algorithms.frontier.transfer.machine import Machine
from tilesat.arguments import of_type, whole
from tilesat.errors import InputError
from tilesat.model import Recurrence, Series
from tilesat.runtime.run import Run

__all__ = ["Automaton", "Recurrence", "Series"]

State = TypeVar("State", bound=Hashable)


class Automaton(Generic[State]):
    """Walks from ``start``. ``step(state)`` yields pairs of a next state and a number of ways.

    States are any hashable values, and only finitely many may be reachable. A walk counts as the
    product of its ways, times ``accept(state)`` of its last state: true, false or a whole number.
    Without ``accept`` a walk may end anywhere. The work is done in the calling process.
    """

    def __init__(
        self,
        start: State,
        step: Callable[[State], Iterable[tuple[State, int]]],
        accept: Callable[[State], int] | None = None,
    ) -> None:
        of_type(step, Callable, "step", "a function")
        of_type(accept, Callable | None, "accept", "a function")

        def checked_step(state: State) -> Iterator[tuple[State, int]]:
            for move in step(state):
                is_pair = isinstance(move, tuple | list) and len(move) == 2
                if not is_pair:
                    raise InputError(f"step({state!r}) gave {move!r}, not a pair (state, ways)")
                successor, ways = move
                yield _hashable(successor), _as_ways(ways, f"a number of ways from {state!r}")

        def final_weight(state: State) -> int:
            if accept is None:
                return 1
            return _as_ways(accept(state), f"accept({state!r})")

        self._machine = Machine({_hashable(start): 1}, stages=[checked_step], end=final_weight)

    def count(self, length: int, mod: int | None = None) -> int:
        """Return the number of walks of ``length`` steps, exactly or modulo any ``mod``."""
        if mod is not None:
            mod = whole(mod, "the modulus", least=1)
        length = whole(length, "the length", least=0)
        return self._machine.count(length, mod, Run())

    def series(self, n: int = 20, *, recurrence: bool = True) -> Series:
        """Return the exact counts for the lengths 1 to ``n``, and their minimal recurrence."""
        n = whole(n, "n", least=0)
        return Series(*self._machine.series(n, stride=1, run=Run(), with_recurrence=recurrence))


def _hashable(value: State) -> State:
    try:
        hash(value)
    except TypeError:
        raise InputError(f"a state must be hashable, such as a tuple, not {value!r}") from None
    return value


def _as_ways(value: object, what: str) -> int:
    """Return a whole number, for which a truth value may stand."""
    return int(value) if isinstance(value, bool) else whole(value, what)
