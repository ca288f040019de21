"""Hand an instance to another program.

Nothing is presolved, but tiles placed beforehand are taken off the board. In every format, variable
or option ``j`` is the ``j``-th placement.
"""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from tilesat.arguments import one_of, switch
from tilesat.cover.exact_cover import Placements
from tilesat.cover.folding import cover_for
from tilesat.cover.placing import placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.linear import costs_of, linear_program, weighted
from tilesat.encodings.recipe import FormulationLike, Recipe, formulation_of
from tilesat.errors import Declined, InputError
from tilesat.files import StrPath, write_file
from tilesat.formats.dimacs import clause_lines, header_line
from tilesat.formats.dlx import dlx_problem, dlx_text
from tilesat.formats.legend import description, legend
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.formats.lp import lp_text
from tilesat.formats.opb import opb_text
from tilesat.formats.wcnf import wcnf_text
from tilesat.generators.chance import Chance
from tilesat.guard import guarding_inputs
from tilesat.model import BareCover, Goal, Instance, Optimize, Solve
from tilesat.model.arrays import Array
from tilesat.model.named_rules import RulesLike

Target = Literal["dimacs", "opb", "dlx", "wcnf", "lp"]
Projection = Literal["show", "ind", "none"]

#: Each option of an export, and the formats that it applies to.
_APPLIES = {
    **dict.fromkeys(("formulation", "encoding", "count_encoding"), ("dimacs", "wcnf")),
    **dict.fromkeys(("shuffle", "projection", "dominance"), ("dimacs",)),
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
) -> str:
    """Return the instance as text for another program, and write it to ``path`` if there is one.

    A path that ends in ``.gz`` or ``.xz`` is compressed. DIMACS and WCNF take a ``formulation`` and
    encodings, and OPB, WCNF and LP a ``goal``. ``short_header`` is for readers of OPB that know
    only ``#variable=`` and ``#constraint=``, and ``no_header`` for readers of the WCNF of 2022.

    The other options belong to DIMACS. ``dominance`` keeps some tiling, but not all. ``shuffle``
    seeds a renumbering of variables and a reordering of clauses. ``projection`` is how model
    counters are told the placement variables: by ``c p show`` (the default) or ``c ind``.

    >>> print(export("2x2", "I2", to="dlx"), end="")  # doctest: +ELLIPSIS
    | ...
    0,0 0,1 1,0 1,1
    0,0 0,1
    1,0 1,1
    0,0 1,0
    0,1 1,1
    """
    given = locals()
    one_of(to, "the format to export to", get_args(Target))
    one_of(projection, "projection", (None, *get_args(Projection)))
    for option, targets in _APPLIES.items():
        if to not in targets and given[option] is not None and given[option] is not False:
            spelled = option.replace("_", " ")
            raise InputError(f"{spelled} applies to {' and '.join(targets)}, not to {to}")
    if dominance and projection not in (None, "none"):
        raise InputError("dominance clauses drop tilings, so the formula is not for counting")
    instance, question = load(board, pieces, rules=rules), Optimize(goal) if goal else None
    cover, about = _placements(instance, question), list(description(instance))
    if to == "dlx":
        text = dlx_text(dlx_problem(cover), about)
    elif to == "opb":
        costs = costs_of(cover, question) if question else []
        about += [_value_of_cost(instance, question, 0)] if question else []
        program = linear_program(cover_for(cover, question or Solve()))
        text = opb_text(program, dict(enumerate(costs, 1)), [*about, *legend(cover)], short_header)
    elif to == "lp":
        text = _lp(instance, cover, question, about)
    else:
        recipe = recipe_for(cover.instance, formulation, encoding, count_encoding, dominance)
        options = {
            "encoding": recipe.encoding,
            "count-encoding": count_encoding,
            "shuffle": shuffle,
        }
        options |= {"formulation": None if recipe.is_cover else str(recipe.formulation)}
        about += [f"{key} {value}" for key, value in options.items() if value is not None]
        cnf = recipe.cnf(cover_for(cover, question or Solve()))
        if to == "wcnf":
            text = _wcnf(instance, cover, cnf, question, about, not no_header)
        elif dominance:
            text = _dimacs(
                cover, cnf, [*about, "dominance clauses: not for counting"], shuffle, "none"
            )
        else:
            text = _dimacs(cover, cnf, about, shuffle, projection)
    if path is not None:
        write_file(path, text, compress=True)
    return text


def recipe_for(
    rest: Instance,
    formulation: FormulationLike | None,
    encoding: str | None,
    count_encoding: str | None,
    dominance: bool,
) -> Recipe:
    """Return a recipe that makes clauses alone, and suits what is left of an instance."""
    chosen = formulation_of(formulation or "cover")
    recipe = Recipe(chosen, encoding or "pairwise", count_encoding, switch(dominance, "dominance"))
    if recipe.is_native:
        raise InputError(
            "native cardinality constraints are no clauses: only a back end takes them"
        )
    if reason := recipe.why_not(rest):
        raise Declined(reason)
    return recipe


def _placements(instance: Instance, question: Optimize | None) -> Placements:
    rest = instance.rest
    if question and isinstance(rest, BareCover):
        raise InputError("a bare exact cover has no pieces, which a goal needs")
    return placements(question.loosened(rest) if question else rest)


def _lp(instance: Instance, cover: Placements, question: Optimize | None, about: list[str]) -> str:
    program = linear_program(cover_for(cover, question or Solve()))
    if question is None:
        return lp_text(program, {}, 0, False, [*about, *legend(cover)])
    values = {x: question.sign * cost for x, cost in enumerate(costs_of(cover, question), 1)}
    laid = question.sign * question.total(instance, instance.settled)
    comments = [*about, f"goal {question.goal}", *legend(cover)]
    return lp_text(program, values, laid, question.sign < 0, comments)


def _value_of_cost(instance: Instance, question: Optimize, offset: int) -> str:
    """Return the comment that turns a solver's cost into the goal's value."""
    constant = question.sign * (offset + question.total(instance, instance.settled))
    return f"goal {question.goal}, value = {constant} {'+' if question.sign > 0 else '-'} cost"


def _wcnf(
    instance: Instance,
    cover: Placements,
    cnf: Cnf,
    question: Optimize | None,
    about: list[str],
    header: bool,
) -> str:
    formula = weighted(cnf, cover, question)
    about = [*about, _value_of_cost(instance, question, formula.offset)] if question else about
    return wcnf_text(formula, [*about, *legend(cover)], header)


def _dimacs(
    cover: Placements, cnf: Cnf, about: list[str], seed: int | None, projection: Projection | None
) -> str:
    n = cover.n_options
    option_of, clauses = np.arange(n), clause_lines(cnf)
    if seed is not None:
        chance = Chance(seed)
        option_of = chance.permutation(n)
        clauses = _shuffled(cnf, option_of, chance)
    comments = (f"c {line}\n" for line in [*about, *legend(cover, option_of)])
    kind = ["c t pmc\n"] if projection in (None, "show") else []
    prefix = "c ind" if projection == "ind" else "c p show"
    shown = [] if projection == "none" else [" ".join(map(str, [prefix, *range(1, n + 1), "0\n"]))]
    return "".join([*kind, *comments, *shown, header_line(cnf), *clauses])


def _shuffled(cnf: Cnf, option_of: Array, chance: Chance) -> Iterator[str]:
    """Yield the clauses renumbered and in random order. Placements keep the lowest variables."""
    n = len(option_of)
    old = np.concatenate([option_of, n + chance.permutation(cnf.n_variables - n)])
    new = np.append(0, np.argsort(old) + 1)
    blocks = [np.sort(new[np.abs(block)] * np.sign(block), axis=1) for block in cnf.blocks]
    lines = "".join(clause_lines(Cnf(cnf.n_variables, blocks))).splitlines(keepends=True)
    return (lines[i] for i in chance.permutation(len(lines)).tolist())
