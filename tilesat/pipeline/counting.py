"""A count: the product over the parts, and with ``distinct`` a mean of such products.

A count by the copies of a piece is a polynomial, whose coefficients go through the same steps.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral

from tilesat.errors import WrongAnswer
from tilesat.model import Count, Counted
from tilesat.pipeline import symmetry
from tilesat.pipeline.job import Job
from tilesat.runtime import clock
from tilesat.runtime.run import Run


def count(question: Count, job: Job) -> Counted:
    """Answer a count."""
    if question.by is not None:
        question = replace(question, by=job.instance.piece_named(question.by, "--by"))
    if question.distinct:
        term = partial(_product_of_parts, job=job, run=job.run.relaying(at_least=None))
        counts = symmetry.count_orbits(job.instance, question, term)
    else:
        counts = _product_of_parts(question, job, job.run)
    by = None if question.by is None else {copies: n for copies, n in enumerate(counts) if n}
    return Counted(question.reduced(sum(counts)), question.mod, by)


def whole(count: object) -> int:
    """Return a solver's count as a whole number."""
    if not isinstance(count, Integral):  # A float may have lost digits.
        raise WrongAnswer(f"the solver gave {count!r:.60} for a count")
    return int(count)


def _product_of_parts(question: Count, job: Job, run: Run) -> list[int]:
    """Return the counts by the number of copies. Without ``by`` there is only one."""
    split = job.split(question)
    used = job.instance.settled.uses() + split.forced.uses()
    weights = (pow(p.weight, used[p.name], question.mod) for p in job.instance.pieces)
    factor = 0 if split.refutation else math.prod(weights) if question.weighted else 1
    total = [0] * used[question.by or ""] + [question.reduced(factor)]
    parts = Counter(part.instance for part in split.parts)
    for number, (part, copies) in enumerate(parts.items(), 1):
        # Until the last part, any other might still have no tiling at all.
        known = number == len(parts) and not (question.mod or question.weighted)
        scale = partial(_scaled, sum(total), copies) if known else None
        found = job.ask(part, question, run.relaying(at_least=scale))
        if question.by is None:
            total = [total[0] * pow(whole(found), copies, question.mod)]
        else:
            total = _times(total, found, copies)
        total = [*map(question.reduced, total)]
        if not any(total):
            break
    return total


def _scaled(total: int, copies: int, count: int) -> int:
    return int(total * count**copies)


def _times(total: list[int], found: object, copies: int) -> list[int]:
    with clock.importing():
        from flint import fmpz_poly

    if not isinstance(counts := found or {}, Mapping):
        raise WrongAnswer(f"the solver gave {found!r:.60} for the counts by copies")
    own = [whole(counts.get(n, 0)) for n in range(max(counts, default=0) + 1)]
    return [*map(int, (fmpz_poly(total) * fmpz_poly(own) ** copies).coeffs())]
