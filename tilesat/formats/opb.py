"""An exact cover as pseudo-Boolean constraints. Variable ``x{j + 1}`` chooses option ``j``.

Only ``=`` and ``>=`` are portable, and no sum may be empty.
"""

from collections.abc import Iterable, Iterator

from tilesat.encodings.cover import ExactCover
from tilesat.encodings.linear import linear_program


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
    for terms, least, most in linear_program(cover).rows:
        plus, minus = (" ".join(f"{s * a:+} x{x}" for x, a in terms.items()) for s in (1, -1))
        if not terms:
            yield from ["+1 x1 >= 2"] * ((least or 0) > 0 or (most or 0) < 0)
        elif least == most is not None:
            yield f"{plus} = {least}"
        else:
            yield from [] if least is None else [f"{plus} >= {least}"]
            yield from [] if most is None else [f"{minus} >= {-most}"]
