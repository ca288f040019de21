"""One Glucose, which works on a cube for a turn of so many conflicts at a time."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pysat.solvers import Glucose3

from tilesat.encodings.cnf import Cnf
from tilesat.model.arrays import Array

Clause = tuple[int, ...]
Cube = tuple[int, ...]

#: The pivots of a searcher that works alone.
NO_PIVOTS = range(0)
#: A learnt clause is passed on if it has at most this many literals.
_LONGEST_LEMMA = 10
#: A line of a DRUP proof that deletes a clause.
_DELETION = re.compile(rb"d[^\n]*")


class Turn(NamedTuple):
    """What came of some work on a cube: a ``model``, a ``core``, or neither.

    A core is some of the cube's literals that no model satisfies together. An empty core refutes
    the formula.
    """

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


def loaded(cnf: Cnf, seed: int, *, with_proof: bool) -> Glucose3:
    """Return a Glucose that has the formula. A seed other than 0 shuffles the clauses."""
    blocks = cnf.blocks
    if seed:
        random = np.random.default_rng(seed)
        blocks = [random.permutation(block) for block in blocks]
    glucose = Glucose3(with_proof=with_proof)
    for clause in Cnf(cnf.n_variables, blocks).clauses():
        glucose.add_clause(clause)
    return glucose


@dataclass
class Searcher:
    """A Glucose that is loaded at its first turn. It proposes to halve cubes on the ``pivots``."""

    cnf: Cnf
    pivots: range
    seed: int
    conflicts: int
    _glucose: Glucose3 | None = None
    _lemmas_heard: int = 0
    _totals: dict[str, int] = field(default_factory=dict)

    def turn(self, cube: Cube, lemmas: list[Clause]) -> Turn:
        """Work on a cube, given all of the others' lemmas so far."""
        if self._glucose is None:
            self._glucose = loaded(self.cnf, self.seed, with_proof=bool(self.pivots))
        glucose = self._glucose
        glucose.append_formula(lemmas[self._lemmas_heard :])
        self._lemmas_heard = len(lemmas)
        self._new_proof()  # Discard the proof so far, which only repeats those lemmas.

        glucose.conf_budget(self.conflicts)
        is_satisfiable = glucose.solve_limited(cube, expect_interrupt=True)  # This frees the GIL.

        totals = glucose.accum_stats()
        stats = {name: total - self._totals.get(name, 0) for name, total in totals.items()}
        self._totals = totals
        additions = _DELETION.sub(b"", self._new_proof()).strip()
        learnt = np.fromstring(additions, np.int64, sep=" ")
        return Turn(
            model=np.array(glucose.get_model(), np.int64) if is_satisfiable else None,
            core=tuple(glucose.get_core() or ()) if is_satisfiable is False else None,
            lemmas=_short_clauses(learnt),
            pivot=self._pivot(learnt, cube),
            stats=stats,
        )

    def _new_proof(self) -> bytes:
        """Return the proof since the last call, which is how PySAT shows the learnt clauses."""
        if not self.pivots or self._glucose is None:
            return b""
        file = self._glucose.prfile
        file.seek(0)
        text: bytes = file.read()
        file.seek(0)
        file.truncate()
        return text

    def _pivot(self, learnt: Array, cube: Cube) -> int:
        """Return the pivot that the learnt clauses hold most often with both signs, or else 0."""
        n = self.cnf.n_variables
        uses = np.bincount(n + learnt, minlength=2 * n + 1)  # Literal x is counted at n + x.
        positive, negative = uses[n:], uses[n::-1]  # Both are indexed by variable.
        dispute = positive * negative
        dispute[[abs(literal) for literal in cube]] = 0
        dispute[: self.pivots.start] = 0
        dispute[self.pivots.stop :] = 0
        return int(dispute.argmax())


def _short_clauses(literals: Array) -> list[Clause]:
    """Return the lemmas among some clauses, each of which ends with 0."""
    ends = np.flatnonzero(literals == 0)
    sizes = np.diff(ends, prepend=-1) - 1
    is_short = (sizes > 0) & (sizes <= _LONGEST_LEMMA)
    spans = zip(ends[is_short].tolist(), sizes[is_short].tolist(), strict=True)
    return [tuple(literals[end - size : end].tolist()) for end, size in spans]
