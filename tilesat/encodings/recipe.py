"""From an exact cover to its CNF. Variable ``j + 1`` says that option ``j`` is chosen.

Higher variables belong to the formulation or to the cardinality encodings. They need not be
determined by the options, so whoever counts models must project them away.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from tilesat.cover.exact_cover import Constraint, ExactCover
from tilesat.cover.maximality import maximality
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.encodings.cardinality import ENCODINGS, NATIVE, at_most
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.dominance import add_dominance, why_no_dominance
from tilesat.encodings.formulation import REGISTRY, Formulation
from tilesat.encodings.formulations.cover import Cover
from tilesat.errors import InputError, SolverError
from tilesat.model import Instance
from tilesat.plugins import blaming

FormulationLike = str | Formulation | type[Formulation]


def formulation_of(source: Any) -> Formulation:
    """Return the formulation that a name, a class or an object stands for."""
    found = REGISTRY.find(source) if isinstance(source, str) else source
    if isinstance(found, type) and issubclass(found, Formulation):
        with blaming(f"formulation {found.__name__}"):
            return found()
    if not isinstance(found, Formulation):
        raise InputError(f"a formulation is a name or a Formulation, not {source!r:.60}")
    return found


@dataclass(frozen=True)
class Recipe:
    """All the choices that go into a formula.

    ``encoding`` says "at most one". ``count_encoding`` bounds piece counts and rules; left out, it
    follows ``encoding`` where that can count, and is the sequential counter otherwise.
    """

    formulation: Formulation = field(default_factory=Cover)
    encoding: str = "pairwise"
    count_encoding: str | None = None
    dominance: bool = False

    def __post_init__(self) -> None:
        for name in (self.encoding, self.count_encoding or self.encoding):
            if name not in (*ENCODINGS, NATIVE):
                raise InputError(
                    f"there is no encoding {name!r}; choose from {', '.join(ENCODINGS)}"
                )

    @property
    def is_cover(self) -> bool:
        """Whether the formulation needs no board, and so serves any exact cover."""
        return type(self.formulation) is Cover

    @property
    def is_native(self) -> bool:
        """Whether the formula may hold cardinality constraints beside its clauses."""
        return NATIVE in (self.encoding, self.count_encoding)

    def why_not(self, problem: Problem) -> str | None:
        """Return why the recipe does not suit a problem, or ``None``."""
        if not isinstance(problem, Instance):
            if not self.is_cover:
                return f"formulation {self.formulation} needs a board"
            return "dominance clauses need a board" if self.dominance else None
        with blaming(f"formulation {self.formulation}", SolverError):
            if reason := self.formulation.why_not(problem):
                return f"formulation {self.formulation} does not cover this: {reason}"
        return why_no_dominance(problem) if self.dominance else None

    def cnf(self, cover: ExactCover) -> Cnf:
        """Return the formula."""
        cnf = Cnf(cover.n_options, encoding=self.encoding)
        with blaming(f"formulation {self.formulation}", SolverError):
            try:
                self.formulation.build(cast(Placements, cover), cnf)
                cnf.pack()
            except InputError as error:
                raise SolverError(f"formulation {self.formulation}: {error}") from error
        _add_counts(cnf, cover, self.count_encoding or self.encoding)
        _add_maximality(cnf, cover)
        if self.dominance:
            add_dominance(cast(Placements, cover), cnf)
        return cnf


def _add_counts(cnf: Cnf, cover: ExactCover, encoding: str) -> None:
    """Add the piece counts and the rules. Rules of one size and bounds are encoded together."""
    for kind, least, most in cover.multiplicities:
        cnf.bound(np.array([cover.literals_of(kind)], np.int64), least, most, encoding)
    alike = defaultdict(list)
    for literals, least, most in cover.constraints:
        alike[len(literals), least, most].append(literals)
    for (_, least, most), rows in alike.items():
        cnf.bound(np.array(rows, np.int64), least, most, encoding)


def _add_maximality(cnf: Cnf, cover: ExactCover) -> None:
    """Add the clauses that make a packing maximal, and an indicator for each condition in them."""
    conditions, clauses = maximality(cover)
    # `maximality` numbers the indicators straight after the options. In the CNF, the auxiliary
    # variables made so far lie between the two.
    n_between = cnf.n_variables - cover.n_options
    indicators = cnf.new_variables(len(conditions)).tolist()
    for indicator, condition in zip(indicators, conditions, strict=True):
        _add_implication(cnf, indicator, condition)
    for clause in clauses:
        cnf.add(_shifted(clause, above=cover.n_options, by=n_between))
    cnf.pack()


def _add_implication(cnf: Cnf, indicator: int, condition: Constraint) -> None:
    """Say that an indicator implies a condition's lower bound."""
    literals, least, _ = condition
    if least == 1:
        cnf.add([-indicator, *literals])
        return
    n = len(literals)
    negated = [-x for x in literals]
    # At most n - least literals are false. Each clause of that also gets "or not the indicator".
    counter = at_most(n, n - least, "seqcounter")
    # In the template the indicator is n + 1, so the counter's auxiliary variables move up by one.
    template = [[*_shifted(clause, above=n, by=1), -(n + 1)] for clause in counter]
    cnf.stamp(template, np.array([[*negated, indicator]]))


def _shifted(clause: list[int], *, above: int, by: int) -> list[int]:
    """Return a clause in which the variables above some number are renumbered upwards."""
    shifted = []
    for x in clause:
        if x > above:
            shifted.append(x + by)
        elif x < -above:
            shifted.append(x - by)
        else:
            shifted.append(x)
    return shifted
