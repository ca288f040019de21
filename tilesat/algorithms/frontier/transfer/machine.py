"""A strip all of whose columns are alike: its counts for one length, for each, and for all."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tilesat.algorithms.frontier.transfer.circuit import Circuit, Counts, Stage
from tilesat.algorithms.frontier.transfer.powers import Powers, dot
from tilesat.algorithms.frontier.transfer.recurrences import prove
from tilesat.model.arrays import Array
from tilesat.model.series import Recurrence
from tilesat.runtime.run import Run


@dataclass(frozen=True)
class Machine:
    """A strip, given by the counts of the states at its ``start`` and by one column's ``stages``.

    ``end`` gives the weight with which a state counts after the last column, or 0 if the strip
    cannot end in that state.
    """

    start: Counts
    stages: Sequence[Stage]
    end: Callable[[Any], int]

    def _build(self, mod: int | None, run: Run) -> tuple[Powers, Array, Array]:
        """Return the powers of a column, the start as a vector, and each state's final weight."""
        with run.step("states") as note:
            circuit = Circuit(self.stages, self.start, mod, self.end)
            note.outcome = f"{len(circuit.states):,} between columns"
        run.record(peak_states=len(circuit.states))
        weights = circuit.vector({state: int(self.end(state)) for state in circuit.states})
        return Powers(circuit, run), circuit.vector(self.start), weights

    def count(self, columns: int, mod: int | None, run: Run) -> int:
        """Return the count for one length."""
        if mod == 1:
            return 0
        powers, vector, weights = self._build(mod, run)
        total = powers.total(vector, columns, weights)
        return total if mod is None else total % mod

    def series(
        self, terms: int, stride: int, run: Run, *, with_recurrence: bool
    ) -> tuple[tuple[int, ...], Recurrence | None]:
        """Return the counts for ``stride`` times 1, 2, ... ``terms`` columns, and their recurrence.

        The recurrence is sought only if ``with_recurrence`` is set. By the Cayley-Hamilton theorem,
        its order is at most the number of states.
        """
        powers, vector, weights = self._build(None, run)

        def counts() -> Iterator[int]:
            vectors = itertools.islice(powers.orbit(vector), 0, None, stride)
            for n, later in enumerate(vectors):
                run.progress(f"term {n:,}", None if with_recurrence else n / max(terms, 1))
                yield dot(weights, later)

        if not with_recurrence:
            return tuple(itertools.islice(counts(), 1, terms + 1)), None
        for_proof, known = itertools.tee(counts())
        with run.step("recurrence") as note:
            recurrence = prove(for_proof, len(vector))
            note.outcome = f"order {recurrence.order:,}, proved"
        # The first terms come from the circuit, and the rest more cheaply from the recurrence.
        found = list(itertools.islice(known, recurrence.start))
        while len(found) <= terms:
            run.progress(f"term {len(found):,}", len(found) / max(terms, 1))
            coefficients = enumerate(recurrence.coefficients, 1)
            found.append(sum(coefficient * found[-back] for back, coefficient in coefficients))
        return tuple(found[1 : terms + 1]), recurrence
