"""Write a `Proof` as text: as LRAT, or without its hints as DRAT."""

from collections.abc import Iterator

import numpy as np

from tilesat.files import COMPRESSIONS, StrPath
from tilesat.model.arrays import Array
from tilesat.model.proof import Proof

#: So many steps are written at a time.
_STEPS_PER_CHUNK = 8192


def is_lrat_name(path: StrPath) -> bool:
    """Say whether a file's name ends in ``.lrat``, apart from any compression.

    >>> [is_lrat_name(name) for name in ("a.lrat", "a.LRAT.xz", "a.drat", "lrat.json")]
    [True, True, False, False]
    """
    endings = (".lrat", *(f".lrat.{compression}" for compression in COMPRESSIONS))
    return str(path).lower().endswith(endings)


def batches_of(proof: Proof) -> list[Array]:
    """Return the numbers of a proof, cut between steps."""
    ends = np.flatnonzero(proof.numbers == 0)[1::2] + 1
    return np.split(proof.numbers, ends[_STEPS_PER_CHUNK - 1 : -1 : _STEPS_PER_CHUNK])


def lrat_text(proof: Proof) -> Iterator[str]:
    """Yield a proof's lines, many to a string.

    >>> list(lrat_text(Proof(np.array([5, 1, 0, 1, 2, 0, 6, 0, 5, 3, 4, 0]))))
    ['5 1 0 1 2 0\\n6 0 5 3 4 0\\n']
    """
    for numbers in batches_of(proof):
        yield _lines(numbers, ends=np.flatnonzero(numbers == 0)[1::2])


def drat_text(proof: Proof) -> Iterator[str]:
    """Like `lrat_text`, with only the clause of each step."""
    for numbers in batches_of(proof):
        zeros = np.flatnonzero(numbers == 0)
        # A clause runs from after the name up to the first of the step's two zeros.
        is_in_clause = np.logical_xor.accumulate(numbers == 0) == (numbers == 0)
        is_in_clause[np.append(0, zeros[1:-1:2] + 1)] = False
        clauses = numbers[is_in_clause]
        yield _lines(clauses, ends=np.flatnonzero(clauses == 0))


def _lines(numbers: Array, ends: Array) -> str:
    """Return numbers as text, with a line break after those at the places ``ends``."""
    template = np.full(len(numbers), b"%d ")
    template[ends] = b"%d\n"
    return template.tobytes().decode() % tuple(numbers.tolist())
