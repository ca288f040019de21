"""Turn a model (a satisfying assignment) from another program into a checked tiling."""

import os
from collections.abc import Iterable

from tilesat.arguments import wholes
from tilesat.checking.tilings import fault_in
from tilesat.cover.asking import Decodable
from tilesat.cover.named_cover import Problem
from tilesat.cover.placing import cover_of
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.dimacs import read_solver_output
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.generators.chance import Chance
from tilesat.model import Instance, Tileable, Tiling
from tilesat.runtime import clock


def decoded(
    problem: Problem, cover: Decodable, literals: Iterable[int], advice: str = ""
) -> Tiling:
    """Return the tiling made of the placements whose variables are true.

    If they make no tiling, raise `WrongAnswer`, with ``advice`` at the end of its message.
    """
    true = set(wholes(literals, "a model"))
    if contradictory := {x for x in true if x > 0 and -x in true}:
        raise InputError(f"the model makes variable {min(contradictory)} both true and false")
    tiling = cover.tiling(cover.options_in(list(true)))
    if isinstance(problem, Instance):
        tiling = Tiling.join([problem.settled, tiling])
    if fault := fault_in(problem, tiling):
        raise WrongAnswer(f"the model is no tiling: {fault}{advice}")
    return tiling


def read_model(
    board: BoardLike,
    model: StrPath | Iterable[int],
    pieces: PiecesLike = None,
    *,
    shuffle: int | None = None,
) -> Tileable:
    """Return the checked tiling that a model of an exported DIMACS or OPB file stands for.

    ``model`` is a file with a solver's output, or the literals themselves. ``shuffle`` must be as
    in `export`; the encoding does not matter. A model that is no tiling raises `WrongAnswer`.

    >>> read_model("1x2", [1], "I2").tiling
    Tiling([('I2', ((0, 0), (0, 1)))])
    """
    problem = load(board, pieces)
    started = clock.now()
    literals = _model_in(model) if isinstance(model, str | os.PathLike) else list(model)
    cover = cover_of(problem.rest if isinstance(problem, Instance) else problem)
    if shuffle is not None:
        literals = _unshuffled(literals, cover.n_options, shuffle)
    advice = ". Are board, pieces and shuffle those of the export?"
    tiling = decoded(problem, cover, literals, advice)
    return Tileable(tiling, solver="model", seconds=clock.now() - started, instance=problem)


def _unshuffled(literals: list[int], n_options: int, seed: int) -> list[int]:
    """Return the literals of the options, as they were numbered before `export` shuffled them."""
    # This is the first permutation that `export` draws from the seed. Auxiliary variables, which
    # come after the options, are dropped.
    original = {}
    for variable, option in enumerate(Chance(seed).permutation(n_options).tolist(), 1):
        original[variable] = option + 1
        original[-variable] = -(option + 1)
    return [original[x] for x in literals if x in original]


def _model_in(path: StrPath) -> list[int]:
    satisfiable, model = read_solver_output(read_text(path), name_of(path))
    if model is None:
        cause = ": the solver says unsatisfiable" if satisfiable is False else " (no `v` lines)"
        raise InputError(f"there is no model in {name_of(path)}{cause}")
    return model
