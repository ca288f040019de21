"""Hand an instance to another program.

Nothing is presolved, but tiles placed beforehand are taken off the board. In every format, variable
or option ``j`` is the ``j``-th placement.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from tilesat.api.folders import export_folder
from tilesat.arguments import one_of, switch
from tilesat.cover.asking import Decodable, cover_for
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.named_cover import Problem
from tilesat.cover.placing import cover_of
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.linear import linear_program, weighted
from tilesat.encodings.recipe import FormulationLike, Recipe, formulation_of
from tilesat.errors import Declined, InputError
from tilesat.files import StrPath, write_file
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.formats.dlx import dlx_problem, dlx_text
from tilesat.formats.legend import description, legend
from tilesat.formats.load import BoardLike, PiecesLike, as_folder, load
from tilesat.formats.lp import lp_text
from tilesat.formats.opb import opb_text
from tilesat.formats.wcnf import wcnf_text
from tilesat.generators.chance import Chance
from tilesat.guard import guarding_inputs
from tilesat.model import Goal, Instance, Optimize
from tilesat.model.arrays import Array
from tilesat.model.named_rules import RulesLike

Target = Literal["dimacs", "opb", "dlx", "wcnf", "lp"]
Projection = Literal["show", "ind", "none"]
Compression = Literal["gz", "xz"]

#: ``lrat-check`` refuses a comment of 1,024 characters before the header, so longer ones follow it.
_LONGEST_EARLY_COMMENT = 1_000

#: Each option of an export, and the formats that it applies to.
_APPLIES = {
    "formulation": ("dimacs", "wcnf"),
    "encoding": ("dimacs", "wcnf"),
    "count_encoding": ("dimacs", "wcnf"),
    "shuffle": ("dimacs",),
    "projection": ("dimacs",),
    "dominance": ("dimacs",),
    "short_header": ("opb",),
    "no_header": ("wcnf",),
    "goal": ("opb", "wcnf", "lp"),
}


@guarding_inputs()
def export(
    board: BoardLike,
    pieces: PiecesLike = None,
    *,
    to: Target = "dimacs",
    path: StrPath | None = None,
    encoding: str | None = None,
    count_encoding: str | None = None,
    shuffle: int | None = None,
    projection: Projection | None = None,
    short_header: bool = False,
    formulation: FormulationLike | None = None,
    dominance: bool = False,
    goal: Goal | None = None,
    no_header: bool = False,
    rules: RulesLike = (),
    compress: Compression | None = None,
) -> str:
    """Return the instance as text for another program, and write it to ``path`` if there is one.

    A path that ends in ``.gz`` or ``.xz`` is compressed. DIMACS and WCNF take a ``formulation`` and
    encodings, and OPB, WCNF and LP a ``goal``. ``short_header`` is for readers of OPB that know
    only ``#variable=`` and ``#constraint=``, and ``no_header`` for readers of the WCNF of 2022.

    The other options belong to DIMACS. ``dominance`` adds clauses that rule out many tilings, but
    never all. ``shuffle`` seeds a renumbering of variables and a reordering of clauses.
    ``projection`` is how model counters are told the placement variables: by ``c p show`` or
    ``c ind``. By default it is the first, if the formula has any other variables.

    If ``board`` is a folder, each instance in it is written to a file in the folder ``path``, with
    the ending ``compress`` if that is given. The text is then the list of those files.

    >>> print(export("2x2", "I2", to="dlx"), end="")  # doctest: +ELLIPSIS
    | ...
    0,0 0,1 1,0 1,1
    0,0 0,1
    1,0 1,1
    0,0 1,0
    0,1 1,1
    """
    one_of(to, "the format to export to", get_args(Target))
    one_of(projection, "projection", (None, *get_args(Projection)))
    _refuse_options_of_other_formats(to, locals())
    if dominance and projection not in (None, "none"):
        raise InputError("dominance clauses drop tilings, so the formula is not for counting")

    def text_of(problem: Problem) -> str:
        source = _source(problem, Optimize(goal) if goal else None)
        if to == "dlx":
            return dlx_text(dlx_problem(source.cover), source.description)
        if to == "opb":
            return _opb(source, short_header=short_header)
        if to == "lp":
            return _lp(source)
        recipe = recipe_for(source.rest, formulation, encoding, count_encoding, dominance=dominance)
        if to == "wcnf":
            return _wcnf(source, recipe, header=not no_header)
        return _dimacs(source, recipe, shuffle, "none" if dominance else projection)

    if folder := as_folder(board):
        read = partial(load, pieces=pieces, rules=rules)
        return export_folder(folder, path, ending_of(to, compress), lambda x: text_of(read(x)))
    if compress is not None:
        raise InputError("compress is for a folder; to compress one file, end its name in .xz")
    text = text_of(load(board, pieces, rules=rules))
    if path is not None:
        write_file(path, text, compress=True)
    return text


def ending_of(to: Target, compress: Compression | None) -> str:
    """Return how the name of an exported file ends."""
    one_of(compress, "compress", (None, *get_args(Compression)))
    ending = ".cnf" if to == "dimacs" else f".{to}"
    return f"{ending}.{compress}" if compress else ending


def recipe_for(
    rest: Problem,
    formulation: FormulationLike | None,
    encoding: str | None,
    count_encoding: str | None,
    *,
    dominance: bool = False,
) -> Recipe:
    """Return the recipe for a plain CNF of ``rest``, the problem less any tiles already placed."""
    chosen = formulation_of(formulation or "cover")
    recipe = Recipe(chosen, encoding or "pairwise", count_encoding, switch(dominance, "dominance"))
    if recipe.is_native:
        raise InputError(
            "native cardinality constraints are no clauses: only a back end takes them"
        )
    if reason := recipe.why_not(rest):
        raise Declined(reason)
    return recipe


def _refuse_options_of_other_formats(target: Target, given: Mapping[str, object]) -> None:
    """Refuse an option that the format does not take. ``given`` has the arguments of `export`."""
    for option, targets in _APPLIES.items():
        # Truth would not do as the test, since `shuffle=0` is a seed.
        is_given = given[option] is not None and given[option] is not False
        if is_given and target not in targets:
            spelled = option.replace("_", " ")
            raise InputError(f"{spelled} applies to {' and '.join(targets)}, not to {target}")


@dataclass(frozen=True)
class _Source:
    """What an export is made from."""

    #: The comments that name the problem.
    description: list[str]
    #: The problem, less any tiles placed beforehand.
    rest: Problem
    cover: Decodable
    question: Optimize | None = None
    #: What the tiles placed beforehand cost.
    settled_cost: int = 0

    @property
    def asked(self) -> ExactCover:
        """The cover with the goal, if there is one, built in."""
        return cover_for(self.cover, self.question) if self.question else self.cover

    def goal_comments(self, offset: int = 0) -> list[str]:
        """Return the comment that says how to turn a solver's cost into the goal's value, if any.

        ``offset`` is the constant that the format leaves out of the cost.
        """
        if self.question is None:
            return []
        constant = self.question.sign * (offset + self.settled_cost)
        operator = "+" if self.question.sign > 0 else "-"
        return [f"goal {self.question.goal}, value = {constant} {operator} cost"]


def _source(problem: Problem, question: Optimize | None) -> _Source:
    about = list(description(problem))
    if question is None:
        rest = problem.rest if isinstance(problem, Instance) else problem
        return _Source(about, rest, cover_of(rest))
    if not isinstance(problem, Instance):
        raise InputError("an exact cover has no pieces, which a goal needs")
    rest = question.loosened(problem.rest)
    return _Source(about, rest, cover_of(rest), question, question.total(problem, problem.settled))


def _opb(source: _Source, *, short_header: bool) -> str:
    cover = source.asked
    comments = [*source.description, *source.goal_comments(), *legend(source.cover)]
    costs = dict(enumerate(cover.costs, 1))
    return opb_text(linear_program(cover), costs, comments, short_header=short_header)


def _lp(source: _Source) -> str:
    """Return an LP file whose objective is the goal's own value."""
    cover = source.asked
    question = source.question
    sign = question.sign if question else 1
    goal_comments = [f"goal {question.goal}"] if question else []
    return lp_text(
        linear_program(cover),
        objective={x: sign * cost for x, cost in enumerate(cover.costs, 1)},
        constant=sign * source.settled_cost,
        maximize=sign < 0,
        comments=[*source.description, *goal_comments, *legend(source.cover)],
    )


def _wcnf(source: _Source, recipe: Recipe, *, header: bool) -> str:
    cover = source.asked
    formula = weighted(recipe.cnf(cover), cover)
    comments = [
        *source.description,
        *_recipe_comments(recipe, shuffle=None),
        *source.goal_comments(formula.offset),
        *legend(source.cover),
    ]
    return wcnf_text(formula, comments, header=header)


def _dimacs(
    source: _Source, recipe: Recipe, shuffle: int | None, projection: Projection | None
) -> str:
    cover = source.cover
    cnf = recipe.cnf(cover)
    # Variable `j + 1` of the file stands for the option `option_of[j]`.
    if shuffle is None:
        option_of = np.arange(cover.n_options)
        clauses = clause_lines(cnf)
    else:
        chance = Chance(shuffle)
        option_of = chance.permutation(cover.n_options)
        clauses = _shuffled(cnf, option_of, chance)

    comments = [*source.description, *_recipe_comments(recipe, shuffle), *legend(cover, option_of)]
    placement_variables = " ".join(map(str, [*range(1, cover.n_options + 1), 0]))
    if projection is None and cnf.n_variables == cover.n_options:
        comments = ["t mc", *comments]  # Its models are the tilings as they stand.
    elif projection in (None, "show"):
        comments = ["t pmc", *comments, f"p show {placement_variables}"]
    elif projection == "ind":
        comments.append(f"ind {placement_variables}")
    lines = [f"c {comment}\n" for comment in comments]
    short = [line for line in lines if len(line) <= _LONGEST_EARLY_COMMENT]
    long = [line for line in lines if len(line) > _LONGEST_EARLY_COMMENT]
    return "".join([*short, header_line(cnf), *long, *clauses])


def _recipe_comments(recipe: Recipe, shuffle: int | None) -> Iterator[str]:
    yield f"encoding {recipe.encoding}"
    if recipe.count_encoding is not None:
        yield f"count-encoding {recipe.count_encoding}"
    if shuffle is not None:
        yield f"shuffle {shuffle}"
    if not recipe.is_cover:
        yield f"formulation {recipe.formulation}"
    if recipe.dominance:
        yield "dominance clauses: not for counting"


def _shuffled(cnf: Cnf, option_of: Array, chance: Chance) -> Iterator[str]:
    """Yield the clauses renumbered and in random order. Placements keep the lowest variables."""
    n_options = len(option_of)
    auxiliary = n_options + chance.permutation(cnf.n_variables - n_options)
    # `old_numbers` leads from new to old, counted from 0. `new_variable` is its inverse, counted
    # from 1 as literals are.
    old_numbers = np.concatenate([option_of, auxiliary])
    new_variable = np.append(0, np.argsort(old_numbers) + 1)
    blocks = [np.sort(new_variable[np.abs(block)] * np.sign(block), axis=1) for block in cnf.blocks]
    lines = "".join(clause_lines(Cnf(cnf.n_variables, blocks))).splitlines(keepends=True)
    return (lines[i] for i in chance.permutation(len(lines)).tolist())
