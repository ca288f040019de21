"""An exact cover as pseudo-Boolean constraints. Variable ``x{j + 1}`` chooses option ``j``.

Only ``=`` and ``>=`` are portable, and no sum may be empty.
"""

from collections.abc import Iterable, Iterator, Mapping

from tilesat.encodings.linear import LinearProgram


def opb_text(
    program: LinearProgram,
    objective: Mapping[int, int],
    comments: Iterable[str],
    short_header: bool,
) -> str:
    """Return the OPB file that minimises a cost for each variable, if any has one.

    A ``short_header`` gives only the two sizes.
    """
    rows = list(_constraints(program))
    n_variables = max(program.n_variables, min(1, len(rows)))
    goal = {x: cost for x, cost in objective.items() if cost}
    equalities = sum(" = " in row for row in rows)
    # The bits of the largest sum of the sizes of a row's coefficients and its bound.
    sums = (sum(abs(int(word)) for word in row.split() if word[0] not in "x>=") for row in rows)
    largest = max(1, sum(map(abs, goal.values())), *sums)
    sizes = f"#variable= {n_variables} #constraint= {len(rows)}"
    more = "" if short_header else f" #equal= {equalities} intsize= {largest.bit_length()}"
    head = [sizes + more, *comments]
    rows[:0] = [f"min: {_sum(goal)}"] * bool(goal)
    return "".join([*(f"* {line}\n" for line in head), *(f"{row} ;\n" for row in rows)])


def _sum(terms: dict[int, int], sign: int = 1) -> str:
    return " ".join(f"{sign * coefficient:+} x{x}" for x, coefficient in terms.items())


def _constraints(program: LinearProgram) -> Iterator[str]:
    for terms, least, most in program.rows:
        plus, minus = _sum(terms), _sum(terms, -1)
        if not terms:
            yield from ["+1 x1 >= 2"] * ((least or 0) > 0 or (most or 0) < 0)
        elif least == most is not None:
            yield f"{plus} = {least}"
        else:
            yield from [] if least is None else [f"{plus} >= {least}"]
            yield from [] if most is None else [f"{minus} >= {-most}"]
