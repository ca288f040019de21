"""From an exact cover to its CNF. Variable ``j + 1`` says that option ``j`` is chosen.

Higher variables belong to the formulation or to the cardinality encodings. They need not be
determined by the options, so whoever counts models must project them away.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from tilesat.cover.colours import Colours
from tilesat.cover.exact_cover import Constraint, ExactCover
from tilesat.cover.maximality import maximality
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.encodings.cardinality import ENCODINGS, NATIVE, at_most
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.dominance import add_dominance, why_no_dominance
from tilesat.encodings.formulation import REGISTRY, Formulation, is_for_cpsat_alone
from tilesat.encodings.formulations.cover import Cover
from tilesat.errors import InputError, SolverError
from tilesat.model import Instance
from tilesat.model.arrays import as_lists, owners
from tilesat.plugins import blaming
from tilesat.settings import COMMON, name_in, settings_in

FormulationLike = str | Formulation | type[Formulation]


def formulation_of(source: Any) -> Formulation:
    """Return the formulation that a class, an object or a text such as ``mine:cuts=on`` gives."""
    found = source
    settings = {}
    if isinstance(source, str):
        found = REGISTRY.find(name_in(source))
        settings = settings_in(source, "formulation", found.main_setting)
    if isinstance(found, type) and issubclass(found, Formulation):
        with blaming(f"formulation {found.__name__}"):
            return found(**settings)
    if not isinstance(found, Formulation):
        raise InputError(f"a formulation is a name or a Formulation, not {source!r:.60}")
    return found


def formulation_among(
    settings: Mapping[str, Any], solver_defaults: Mapping[str, Any]
) -> tuple[Formulation, dict[str, Any]]:
    """Split what a solver is given into its formulation, and the settings that are left for it.

    The formulation takes the settings that it declares. Those left name it by its text.
    """
    formulation = formulation_of(settings.get("formulation", solver_defaults["formulation"]))
    if clashing := formulation.defaults.keys() & {*solver_defaults, *COMMON}:
        raise InputError(
            f"formulation {formulation} and its solver both have a setting {min(clashing)!r}: "
            "give the formulation's another name"
        )
    its_own = {key: value for key, value in settings.items() if key in formulation.defaults}
    if its_own:
        with blaming(f"formulation {formulation}"):
            formulation = type(formulation)(**formulation.settings | its_own)
    left = {key: value for key, value in settings.items() if key not in its_own}
    return formulation, left | {"formulation": str(formulation)}


def why_not_formulated(problem: Problem, formulation: Formulation) -> str | None:
    """Return why a formulation does not suit a problem, or ``None``."""
    if not isinstance(problem, Instance):
        return None if type(formulation) is Cover else f"formulation {formulation} needs a board"
    with blaming(f"formulation {formulation}", SolverError):
        reason = formulation.why_not(problem)
    return f"formulation {formulation} does not cover this: {reason}" if reason else None


@contextmanager
def building(formulation: Formulation) -> Iterator[None]:
    """Blame a formulation for any error in a block, even one that is about bad input."""
    with blaming(f"formulation {formulation}", SolverError):
        try:
            yield
        except InputError as error:
            raise SolverError(f"formulation {formulation}: {error}") from error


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
        if is_for_cpsat_alone(self.formulation):
            return f"formulation {self.formulation} builds no clauses, so only cpsat takes it"
        if reason := why_not_formulated(problem, self.formulation):
            return reason
        if not isinstance(problem, Instance):
            return "dominance clauses need a board" if self.dominance else None
        return why_no_dominance(problem) if self.dominance else None

    def cnf(self, cover: ExactCover) -> Cnf:
        """Return the formula."""
        cnf = Cnf(cover.n_options, encoding=self.encoding)
        with building(self.formulation):
            self.formulation.build(cast(Placements, cover), cnf)
            cnf.pack()
        if cover.colours:
            _add_colours(cnf, cover.colours)
        _add_counts(cnf, cover, self.count_encoding or self.encoding)
        _add_maximality(cnf, cover)
        if self.dominance:
            add_dominance(cast(Placements, cover), cnf)
        return cnf


def _add_colours(cnf: Cnf, colours: Colours) -> None:
    """Add a variable for each colour, true just if it is given, and allow each item only one."""
    is_given = cnf.new_variables(colours.n_colours)
    cnf.add_block(np.column_stack([-1 - owners(colours.start), is_given[colours.given]]))
    start, options = colours.by_colour
    for colour, givers in enumerate(as_lists(start, options + 1)):
        cnf.add([-int(is_given[colour]), *givers])
        if colours.exclusive[colour]:
            cnf.at_most_one(givers)
    for first, end in itertools.pairwise(colours.first.tolist()):
        cnf.at_most_one(is_given[first:end].tolist())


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
