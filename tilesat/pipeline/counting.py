"""Count tilings, as the product of the counts of the parts that presolve leaves.

With ``distinct``, the count is a mean of such products, one for each symmetry: see `symmetry`.

Counts are passed round as lists. With ``by``, entry ``k`` counts the tilings with ``k`` copies of
that piece, so parts multiply as polynomials do. Without ``by``, the list has a single entry.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral

from tilesat.errors import WrongAnswer
from tilesat.model import Count, Counted, Instance
from tilesat.pipeline import symmetry
from tilesat.pipeline.job import Job
from tilesat.runtime import clock
from tilesat.runtime.events import Found
from tilesat.runtime.run import Run


def count(question: Count, job: Job) -> Counted:
    """Answer a count."""
    if question.by is not None:
        question = replace(question, by=job.instance.piece_named(question.by, "--by"))
    if question.distinct:
        term = partial(_product_of_parts, job=job, run=job.run.without(Found))
        counts = symmetry.count_orbits(job.instance, question, term)
    else:
        counts = _product_of_parts(question, job, job.run)
    by = None if question.by is None else {copies: n for copies, n in enumerate(counts) if n}
    return Counted(question.reduced(sum(counts)), question.mod, by)


def checked_count(count: object) -> int:
    """Return a solver's count as a whole number."""
    if not isinstance(count, Integral):  # A float may have lost digits.
        raise WrongAnswer(f"the solver gave {count!r:.60} for a count")
    return int(count)


def weight_of_tiles(instance: Instance, uses: Counter[str], mod: int | None = None) -> int:
    """Return the product of the weights of some tiles, given how many each piece has."""
    return math.prod(pow(piece.weight, uses[piece.name], mod) for piece in instance.pieces)


def _product_of_parts(question: Count, job: Job, run: Run) -> list[int]:
    """Return the counts by the number of copies. Without ``by``, the list has one entry."""
    split = job.split(question)
    if split.refutation:
        return [0]
    # The product starts with the tiles that are down already: their weight, and their copies.
    laid = job.instance.settled.uses() + split.forced.uses()
    factor = weight_of_tiles(job.instance, laid, question.mod) if question.weighted else 1
    copies_laid = 0 if question.by is None else laid[question.by]
    total = [0] * copies_laid + [question.reduced(factor)]

    parts = Counter(part.instance for part in split.parts)  # Equal parts are counted once.
    for number, (part, repeats) in enumerate(parts.items(), 1):
        # A lower bound for a part gives one for the whole only if no part is still to come, since
        # that might have no tiling. A residue or a sum of weights gives no bound at all.
        bounds_the_whole = number == len(parts) and not question.mod and not question.weighted
        if bounds_the_whole:
            for_part = run.restating(Found, partial(_in_the_whole, sum(total), repeats))
        else:
            for_part = run.without(Found)
        found = job.ask(part, question, for_part)
        if question.by is None:
            total = [total[0] * pow(checked_count(found), repeats, question.mod)]
        else:
            total = _times(total, found, repeats)
        total = [question.reduced(count) for count in total]
        if not any(total):
            break
    return total


def _in_the_whole(other_parts: int, repeats: int, found: Found) -> Found:
    """Turn a lower bound on the last part's count into one on the count of the whole."""
    return Found(int(other_parts * found.count**repeats))


def _times(total: list[int], found: object, repeats: int) -> list[int]:
    """Return the polynomial ``total * found**repeats``. ``found`` maps copies to counts."""
    with clock.importing():
        from flint import fmpz_poly

    counts = found or {}
    if not isinstance(counts, Mapping):
        raise WrongAnswer(f"the solver gave {found!r:.60} for the counts by copies")
    own = [checked_count(counts.get(copies, 0)) for copies in range(max(counts, default=0) + 1)]
    product = fmpz_poly(total) * fmpz_poly(own) ** repeats
    return [int(coefficient) for coefficient in product.coeffs()]
