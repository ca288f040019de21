"""Weighted CNF, for MaxSAT solvers."""

from collections.abc import Iterable

from tilesat.encodings.linear import Weighted


def wcnf_text(formula: Weighted, comments: Iterable[str], *, header: bool) -> str:
    """Return the WCNF file.

    With a ``header`` it has the classic ``p wcnf`` line, and a hard clause outweighs all soft ones.
    Without, a hard clause is marked ``h``, as in the MaxSAT Evaluations since 2022.
    """
    hard, soft, _ = formula
    top_weight = 1 + sum(weight for _, weight in soft)
    lines = [f"c {comment}" for comment in comments]
    if header:
        lines.append(f"p wcnf {hard.n_variables} {hard.n_clauses + len(soft)} {top_weight}")
    hard_mark = top_weight if header else "h"
    lines += [_clause_line(hard_mark, clause) for clause in hard.clauses()]
    lines += [_clause_line(weight, clause) for clause, weight in soft]
    return "".join(f"{line}\n" for line in lines)


def _clause_line(weight: int | str, clause: Iterable[int]) -> str:
    return " ".join(map(str, [weight, *clause, 0]))
