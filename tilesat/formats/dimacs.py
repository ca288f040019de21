"""DIMACS CNF: formulas out and in, and what a SAT solver prints about one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tilesat.encodings.cnf import Cnf
from tilesat.errors import InputError

_LITERAL = re.compile(r"0|[+-]?0*[1-9][0-9]{0,17}")
_BITS = re.compile("[01]{2,}")
_HEADER = re.compile(r"p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_VERDICTS = {
    **dict.fromkeys(("SAT", "SATISFIABLE", "OPTIMUM FOUND"), True),
    **dict.fromkeys(("UNSAT", "UNSATISFIABLE"), False),
}


class Formula(NamedTuple):
    """Clauses over the variables 1 to ``n_variables``, not all of which need occur."""

    n_variables: int
    clauses: list[list[int]]


class SolverOutput(NamedTuple):
    """A solver's verdict (``None`` if it gave none), and its literals (``None`` likewise)."""

    satisfiable: bool | None
    model: list[int] | None


def header_line(cnf: Cnf) -> str:
    """Return the ``p cnf`` line."""
    return f"p cnf {cnf.n_variables} {cnf.n_clauses}\n"


def clause_lines(cnf: Cnf) -> Iterator[str]:
    """Yield the clauses in order, many lines to a string."""
    for block in cnf.blocks:
        line = "%d " * block.shape[1] + "0\n"
        for at in range(0, len(block), 4096):
            batch = block[at : at + 4096]
            yield line * len(batch) % tuple(batch.ravel().tolist())


def parse_dimacs(text: str, source: str = "the formula") -> Formula:
    """Read a formula. A header that disagrees with the clauses is an error: the file may be cut.

    Comments may stand anywhere, a clause may span lines, and ``%`` ends the file, as in SATLIB.

    >>> parse_dimacs("p cnf 3 2\\n1 -2\\nc a comment\\n0 2 0\\n%\\n0\\n")
    Formula(n_variables=3, clauses=[[1, -2], [2]])
    """
    lines = _content(text, source)
    place, first = next(lines, (source, ""))
    if not (header := _HEADER.fullmatch(first)):
        found = repr(first[:40]) if first else "nothing"
        raise InputError(f"{place}: expected 'p cnf VARIABLES CLAUSES', found {found}")
    n_variables, n_clauses = map(int, header.groups())
    clauses: list[list[int]] = [[]]
    for place, line in lines:
        for literal in _literals(line.split(), place):
            if abs(literal) > n_variables:
                raise InputError(
                    f"{place}: variable {abs(literal)} is beyond the header's {n_variables}"
                )
            if literal:
                clauses[-1].append(literal)
            else:
                clauses.append([])
    if not clauses[-1]:  # Otherwise the last clause lacks its 0, which the first DIMACS allowed.
        clauses.pop()
    if len(clauses) != n_clauses:
        raise InputError(
            f"{source}: the header promises {n_clauses} clauses, but there are {len(clauses)} "
            "(each ends with 0)"
        )
    return Formula(n_variables, clauses)


def _content(text: str, source: str) -> Iterator[tuple[str, str]]:
    """Yield the place and text of each line that holds more than a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        content = re.split(r"^\s*[cC]|\sc(?:\s|$)", line, maxsplit=1)[0].strip()
        if content == "%":
            return
        if content:
            yield f"{source}, line {number}", content


def _literals(words: Iterable[str], place: str) -> Iterator[int]:
    for word in words:
        if len(word) > 40 or not _LITERAL.fullmatch(word):
            raise InputError(f"{place}: {word[:40]!r} is not a literal")
        yield int(word)


def read_solver_output(
    text: str, source: str = "the solver's output", improving: bool = False
) -> SolverOutput:
    """Read the ``s`` and ``v`` lines of the SAT and PB competitions, or MiniSat's result file.

    A bare list of literals is read too. Of several models, the first is taken; or, if they are
    ``improving``, the last. A ``v`` line may be one word of bits, as in the MaxSAT Evaluation.

    >>> read_solver_output("c cadical\\ns SATISFIABLE\\nv 1 -2\\nv 3 0\\n")
    SolverOutput(satisfiable=True, model=[1, -2, 3])
    >>> read_solver_output("UNSAT\\n")
    SolverOutput(satisfiable=False, model=None)
    """
    verdicts: set[bool] = set()
    marked: list[tuple[int, list[str]]] = []
    bare: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if (verdict := " ".join(words).removeprefix("s ")) in _VERDICTS:
            verdicts.add(_VERDICTS[verdict])
        elif words[:1] == ["v"]:
            if improving and marked and marked[-1][0] < number - 1:
                marked = []
            if len(words) == 2 and not marked and _BITS.fullmatch(words[1]):
                words[1:] = [str(x if bit == "1" else -x) for x, bit in enumerate(words[1], 1)]
            marked.append((number, [re.sub(r"^(-?)x", r"\1", word) for word in words[1:]]))
        elif words and all(map(_LITERAL.fullmatch, words)):
            bare.append((number, words))
    if len(verdicts) > 1:
        raise InputError(f"{source} says both satisfiable and unsatisfiable")
    satisfiable = verdicts.pop() if verdicts else None
    if satisfiable is False or not (marked or bare):
        return SolverOutput(satisfiable, None)
    model = [x for n, words in marked or bare for x in _literals(words, f"{source}, line {n}")]
    return SolverOutput(satisfiable, model[: [*model, 0].index(0)])
