"""DIMACS CNF: formulas out and in, and what a SAT solver prints about one."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tilesat.encodings.cnf import Cnf
from tilesat.errors import InputError

#: How the name of a file with a model ends.
MODEL = ".model"

#: A literal of at most 18 digits, apart from leading zeros, or the 0 that ends a clause.
_LITERAL = re.compile(r"0|[+-]?0*[1-9][0-9]{0,17}")
#: A whole model as one word, with a bit for each variable.
_BITS = re.compile("[01]{2,}")
_HEADER = re.compile(r"p\s+cnf\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
#: A comment starts with a ``c`` at the head of a line, or with a lone ``c`` further on.
_COMMENT = re.compile(r"^\s*[cC]|\sc(?:\s|$)")
#: What a solver may say, and whether that means satisfiable.
_VERDICTS = {
    "SAT": True,
    "SATISFIABLE": True,
    "OPTIMUM FOUND": True,
    "UNSAT": False,
    "UNSATISFIABLE": False,
}
#: So many clauses are written at a time.
_CLAUSES_PER_CHUNK = 4096
#: So many literals of a model stand on a line.
_LITERALS_PER_LINE = 10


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
        for first in range(0, len(block), _CLAUSES_PER_CHUNK):
            clauses = block[first : first + _CLAUSES_PER_CHUNK]
            template = line * len(clauses)
            yield template % tuple(clauses.ravel().tolist())


def gbd_hash(cnf: Cnf) -> str:
    """Return the name by which the Global Benchmark Database knows a formula.

    It is the MD5 of all the clauses' numbers, with single spaces between them.
    """
    numbers = "".join(clause_lines(cnf)).replace("\n", " ").rstrip()
    return hashlib.md5(numbers.encode(), usedforsecurity=False).hexdigest()


def model_text(literals: list[int]) -> str:
    """Return a model as a solver in the SAT Competition prints it.

    >>> model_text([1, -2])
    's SATISFIABLE\\nv 1 -2 0\\n'
    """
    words = [*map(str, literals), "0"]
    lines = ["s SATISFIABLE"]
    for first in range(0, len(words), _LITERALS_PER_LINE):
        lines.append(" ".join(["v", *words[first : first + _LITERALS_PER_LINE]]))
    return "\n".join(lines) + "\n"


def parse_dimacs(text: str, source: str = "the formula") -> Formula:
    """Read a formula. A header that disagrees with the clauses is an error: the file may be cut.

    Comments may stand anywhere, a clause may span lines, and ``%`` ends the file, as in SATLIB.

    >>> parse_dimacs("p cnf 3 2\\n1 -2\\nc a comment\\n0 2 0\\n%\\n0\\n")
    Formula(n_variables=3, clauses=[[1, -2], [2]])
    """
    lines = _content(text, source)
    place, first = next(lines, (source, ""))
    header = _HEADER.fullmatch(first)
    if not header:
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
        content = _COMMENT.split(line, maxsplit=1)[0].strip()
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

    A plain list of literals is read too. Of several models, the first is taken; or the last, if
    ``improving`` says that the solver optimises and prints ever better ones. A ``v`` line may be
    one word of bits, as in the MaxSAT Evaluation.

    >>> read_solver_output("c cadical\\ns SATISFIABLE\\nv 1 -2\\nv 3 0\\n")
    SolverOutput(satisfiable=True, model=[1, -2, 3])
    >>> read_solver_output("UNSAT\\n")
    SolverOutput(satisfiable=False, model=None)
    """
    verdicts: set[bool] = set()
    # The words of the lines that may hold the model, by the number of the line.
    v_lines: list[tuple[int, list[str]]] = []
    plain_lines: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.split()
        if not words:
            continue
        verdict = " ".join(words).removeprefix("s ")
        if verdict in _VERDICTS:
            verdicts.add(_VERDICTS[verdict])
        elif words[0] == "v":
            # The `v` lines of one model are consecutive, so a gap starts the next model.
            continues_model = bool(v_lines) and v_lines[-1][0] == number - 1
            if improving and not continues_model:
                v_lines = []
            v_lines.append((number, _as_dimacs_words(words[1:], starts_model=not v_lines)))
        elif all(map(_LITERAL.fullmatch, words)):
            plain_lines.append((number, words))
    if len(verdicts) > 1:
        raise InputError(f"{source} says both satisfiable and unsatisfiable")
    satisfiable = verdicts.pop() if verdicts else None
    model_lines = v_lines or plain_lines
    if satisfiable is False or not model_lines:
        return SolverOutput(satisfiable, None)
    return SolverOutput(satisfiable, _first_model(model_lines, source))


def _as_dimacs_words(words: list[str], *, starts_model: bool) -> list[str]:
    """Return the literals of a ``v`` line as numbers, where it has bits or names like ``-x3``."""
    if starts_model and len(words) == 1 and _BITS.fullmatch(words[0]):
        bits = enumerate(words[0], 1)
        return [str(variable if bit == "1" else -variable) for variable, bit in bits]
    return [re.sub(r"^(-?)x", r"\1", word) for word in words]


def _first_model(lines: list[tuple[int, list[str]]], source: str) -> list[int]:
    """Return the literals of some numbered lines, up to the first 0."""
    literals: list[int] = []
    for number, words in lines:
        literals += _literals(words, f"{source}, line {number}")
    return literals[: literals.index(0)] if 0 in literals else literals
