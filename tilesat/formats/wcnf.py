"""Weighted CNF, for MaxSAT solvers."""

from collections.abc import Iterable

from tilesat.encodings.linear import Weighted


def wcnf_text(formula: Weighted, comments: Iterable[str], header: bool) -> str:
    """Return the WCNF file: with the classic ``p wcnf`` line, or as the Evaluations since 2022."""
    hard, soft, _ = formula
    top = 1 + sum(weight for _, weight in soft)
    mark = top if header else "h"
    lines = [
        *(f"c {line}" for line in comments),
        *[f"p wcnf {hard.n_variables} {hard.n_clauses + len(soft)} {top}"] * header,
        *(" ".join(map(str, [mark, *clause, 0])) for clause in hard.clauses()),
        *(" ".join(map(str, [weight, *clause, 0])) for clause, weight in soft),
    ]
    return "".join(f"{line}\n" for line in lines)
