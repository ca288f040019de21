"""An exact cover as CNF. Variable ``j + 1`` says that option ``j`` is chosen.

Higher variables belong to the cardinality encodings. They need not be determined by the options,
so whoever counts models must project them away.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tilesat.encodings.cover import ExactCover, Multiplicity
from tilesat.errors import InputError
from tilesat.model import Array

#: Encodings of "at most k", by the names that PySAT's ``EncType`` gives them.
COUNT_ENCODINGS = (
    "seqcounter",
    "sortnetwrk",
    "cardnetwrk",
    "totalizer",
    "mtotalizer",
    "kmtotalizer",
)
#: Encodings of "at most one".
ENCODINGS = ("pairwise", "ladder", "bitwise", *COUNT_ENCODINGS)


@dataclass
class Cnf:
    """A formula. Clauses of one length are kept together, as the rows of an array."""

    n_variables: int
    blocks: list[Array] = field(default_factory=list)

    @property
    def n_clauses(self) -> int:
        """The number of clauses."""
        return sum(map(len, self.blocks))

    @property
    def has_empty_clause(self) -> bool:
        """Whether some clause is empty, which not every SAT solver can be told."""
        return any(len(block) and not block.size for block in self.blocks)

    def clauses(self) -> Iterator[list[int]]:
        """Yield every clause. Lists are made in small batches, which spares the collector."""
        return itertools.chain.from_iterable(
            block[at : at + 256].tolist()
            for block in self.blocks
            for at in range(0, len(block), 256)
        )

    def add(self, clause: list[int]) -> None:
        """Add one clause."""
        self.blocks.append(np.array([clause], np.int64))

    def stamp(self, template: list[list[int]], groups: Array) -> None:
        """Add a copy of ``template`` for each row of ``groups``.

        The template's variables 1 to k stand for the row's k literals; its others become fresh.
        """
        copies, k = groups.shape
        extra = max([k, *(abs(x) for clause in template for x in clause)]) - k
        fresh = self.n_variables + 1 + np.arange(copies * extra).reshape(copies, extra)
        self.n_variables += copies * extra
        table = np.hstack([groups, fresh])
        for length, same in itertools.groupby(sorted(template, key=len), key=len):
            clauses = np.array(list(same), np.int64)
            stamped = table[:, np.abs(clauses) - 1] * np.sign(clauses)
            self.blocks.append(stamped.reshape(copies * len(clauses), length))


def encode(cover: ExactCover, encoding: str = "pairwise", count_encoding: str | None = None) -> Cnf:
    """Return the CNF of an exact cover.

    ``encoding`` says "at most one" for the cells. ``count_encoding`` bounds the piece counts; left
    out, it follows ``encoding`` where that can count, and is the sequential counter otherwise.
    """
    check_encodings(encoding, count_encoding)
    cnf = Cnf(cover.n_options)
    start, options = cover.by_item
    degree = np.diff(start)
    for k in np.unique(degree).tolist():
        items = np.flatnonzero(degree == k)
        groups = options[start[items, None] + np.arange(k)] + 1
        cnf.blocks.append(groups[cover.required[items]])
        if k > 1 and encoding != "pairwise":
            cnf.stamp(_at_most(k, 1, encoding), groups)
    if encoding == "pairwise":
        cnf.blocks.append(_clashes(cover))
    for multiplicity in cover.multiplicities:
        _add_multiplicity(cnf, cover, multiplicity, count_encoding or encoding)
    _add_blocking(cnf, cover)
    return cnf


def check_encodings(encoding: str, count_encoding: str | None = None) -> None:
    """Refuse names that are not encodings."""
    for name in (encoding, count_encoding or encoding):
        if name not in ENCODINGS:
            raise InputError(f"there is no encoding {name!r}; choose from {', '.join(ENCODINGS)}")


def _clashes(cover: ExactCover) -> Array:
    """Return one binary clause for each pair of options that overlap, however often they do."""
    start, options = cover.by_item
    degree, n = np.diff(start), cover.n_options
    pairs = [np.zeros(0, np.int64)]
    for k in np.unique(degree).tolist():
        groups = options[start[:-1][degree == k, None] + np.arange(k)]
        first, second = np.nonzero(np.arange(k)[:, None] < np.arange(k))
        pairs.append((groups[:, first] * n + groups[:, second]).ravel())
    codes = np.sort(np.concatenate(pairs))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    clauses: Array = -1 - np.column_stack(np.divmod(codes, max(1, n)))
    return clauses


def _at_most(n: int, bound: int, encoding: str) -> list[list[int]]:
    """Return clauses that allow at most ``bound`` of the variables 1 to ``n``."""
    from pysat.card import CardEnc, EncType

    if bound <= 0:
        return [[-x] for x in range(1, n + 1)] if bound == 0 else [[]]
    if bound >= n:
        return []
    if bound > 1 and encoding not in COUNT_ENCODINGS:
        encoding = "seqcounter"
    literals = list(range(1, n + 1))
    if encoding == "ladder":
        # PySAT's ladder says "exactly one" whatever is asked, so give it a slack variable.
        literals.append(n + 1)
        return list(CardEnc.equals(literals, 1, encoding=EncType.ladder).clauses)
    clauses = CardEnc.atmost(literals, bound, encoding=getattr(EncType, encoding)).clauses
    # The sorting networks repeat literals, which the SAT Competition's format forbids.
    return [list(dict.fromkeys(clause)) for clause in clauses]


def _literals(cover: ExactCover, kind: int) -> Array:
    """Return the variables of one kind, each repeated by its amount, as a single row."""
    own = np.flatnonzero(cover.kind == kind)
    return np.repeat(own + 1, cover.amount[own])[None]


def _add_multiplicity(
    cnf: Cnf, cover: ExactCover, multiplicity: Multiplicity, encoding: str
) -> None:
    literals = _literals(cover, multiplicity.kind)
    n = literals.shape[1]
    cnf.stamp(_at_most(n, multiplicity.most, encoding), literals)
    if multiplicity.least == 1:
        cnf.blocks.append(literals)
    elif multiplicity.least:
        cnf.stamp(_at_most(n, n - multiplicity.least, encoding), -literals)


def _add_blocking(cnf: Cnf, cover: ExactCover) -> None:
    """Say that each placement to block meets a chosen option, unless its kind is used up."""
    start, options = cover.by_item
    excuse: dict[int, list[int]] = {}
    for kind in sorted({kind for kind, _ in cover.to_block}):
        most, excuse[kind] = cover.pieces[kind].most, []
        literals = _literals(cover, kind)
        n = literals.shape[1]
        if most is not None and most <= n:
            cnf.n_variables += 1
            excuse[kind] = [cnf.n_variables]
            # Variable n + 1 is the excuse: it implies "at least most".
            shifted = [
                [x + (x > n) - (x < -n) for x in clause] + [-(n + 1)]
                for clause in _at_most(n, n - most, "seqcounter")
            ]
            cnf.stamp(shifted, np.hstack([-literals, [excuse[kind]]]))
    for kind, items in cover.to_block:
        blockers = {j + 1 for i in items for j in options[start[i] : start[i + 1]].tolist()}
        cnf.add(sorted(blockers) + excuse[kind])
