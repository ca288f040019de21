"""An exact cover as pseudo-Boolean constraints. Variable ``x{j + 1}`` chooses option ``j``.

Only ``=`` and ``>=`` are portable, and no sum may be empty.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from tilesat.encodings.cover import ExactCover
from tilesat.model.arrays import as_lists


def opb_text(cover: ExactCover, comments: Iterable[str] = (), short_header: bool = False) -> str:
    """Return the OPB file of a cover. A ``short_header`` gives only the two sizes."""
    rows = list(_constraints(cover))
    n_variables = max(cover.n_options, min(1, len(rows)))
    equalities = sum(" = " in row for row in rows)
    # The bits of the largest sum of a row's coefficients, all 1 in size, and its bound.
    largest = max((row.count("x") + abs(int(row.split()[-1])) for row in rows), default=1)
    sizes = f"#variable= {n_variables} #constraint= {len(rows)}"
    more = "" if short_header else f" #equal= {equalities} intsize= {largest.bit_length()}"
    head = [sizes + more, *comments]
    return "".join([*(f"* {line}\n" for line in head), *(f"{row} ;\n" for row in rows)])


def _constraints(cover: ExactCover) -> Iterator[str]:
    for options, required in zip(as_lists(*cover.by_item), cover.required.tolist(), strict=True):
        yield from _between(int(required), options, 1)
    for kind, least, most in cover.multiplicities:
        yield from _between(least, np.flatnonzero(cover.kind == kind).tolist(), most)


def _between(least: int, options: list[int], most: int) -> Iterator[str]:
    """Yield constraints that choose from ``least`` to ``most`` of the options."""

    def total(sign: str) -> str:
        return " ".join(f"{sign}1 x{j + 1}" for j in options)

    if not options:
        if least:
            yield "+1 x1 >= 2"
    elif least == most:
        yield f"{total('+')} = {least}"
    else:
        if least:
            yield f"{total('+')} >= {least}"
        yield f"{total('-')} >= {-most}"
