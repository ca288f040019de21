"""An exact cover as pseudo-Boolean constraints. Variable ``x{j + 1}`` chooses option ``j``.

Only ``=`` and ``>=`` are portable, and no sum may be empty.
"""

from collections.abc import Iterable, Iterator, Mapping

from tilesat.encodings.linear import LinearProgram

#: Stands for a row without terms that cannot hold.
_CONTRADICTION = "+1 x1 >= 2"


def opb_text(
    program: LinearProgram,
    objective: Mapping[int, int],
    comments: Iterable[str],
    *,
    short_header: bool,
) -> str:
    """Return the OPB file that minimises a cost for each variable, if any has one.

    A ``short_header`` gives only the two sizes.
    """
    constraints = list(_constraints(program))
    costs = {variable: cost for variable, cost in objective.items() if cost}
    # Even a program without variables needs one to write a contradiction.
    n_variables = max(program.n_variables, 1) if constraints else program.n_variables
    header = f"#variable= {n_variables} #constraint= {len(constraints)}"
    if not short_header:
        n_equalities = sum(" = " in constraint for constraint in constraints)
        header += f" #equal= {n_equalities} intsize= {_integer_bits(constraints, costs)}"
    lines = [f"* {comment}" for comment in [header, *comments]]
    if costs:
        lines.append(f"min: {_sum(costs)} ;")
    lines += [f"{constraint} ;" for constraint in constraints]
    return "".join(f"{line}\n" for line in lines)


def _integer_bits(constraints: list[str], costs: Mapping[int, int]) -> int:
    """Return the bits that a solver needs to add up the absolute values in any one line."""
    largest = max(1, sum(map(abs, costs.values())))
    for constraint in constraints:
        # The coefficients and the right-hand side: each word but the variables and the relation.
        numbers = [int(word) for word in constraint.split() if word[0] not in "x>="]
        largest = max(largest, sum(map(abs, numbers)))
    return largest.bit_length()


def _sum(terms: Mapping[int, int], sign: int = 1) -> str:
    return " ".join(f"{sign * factor:+} x{variable}" for variable, factor in terms.items())


def _constraints(program: LinearProgram) -> Iterator[str]:
    """Yield each row as an equation, or as an inequality for each side that can bind."""
    for terms, least, most in program.rows:
        if not terms:
            zero_is_too_small = least is not None and least > 0
            zero_is_too_large = most is not None and most < 0
            if zero_is_too_small or zero_is_too_large:
                yield _CONTRADICTION
        elif least is not None and least == most:
            yield f"{_sum(terms)} = {least}"
        else:
            if least is not None:
                yield f"{_sum(terms)} >= {least}"
            if most is not None:
                yield f"{_sum(terms, sign=-1)} >= {-most}"
