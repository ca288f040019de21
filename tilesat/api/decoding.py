"""Take another program's model back as a checked tiling."""

import os
from collections.abc import Iterable

from tilesat.arguments import wholes
from tilesat.cover.exact_cover import Placements
from tilesat.cover.placing import placements
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.dimacs import read_solver_output
from tilesat.formats.load import BoardLike, PiecesLike, load
from tilesat.generators.chance import Chance
from tilesat.model import Instance, Tileable, Tiling, fault_in
from tilesat.runtime import clock


def decoded(
    instance: Instance, cover: Placements, literals: Iterable[int], advice: str = ""
) -> Tiling:
    """Return the tiling whose variables are true, or raise `WrongAnswer` if it is none."""
    true = set(wholes(literals, "a model"))
    if clash := {abs(x) for x in true if x and -x in true}:
        raise InputError(f"the model makes variable {min(clash)} both true and false")
    chosen = [x - 1 for x in true if 0 < x <= cover.n_options]
    tiling = Tiling.join([instance.settled, cover.tiling(chosen)])
    if fault := fault_in(instance, tiling):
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
    instance, started = load(board, pieces), clock.now()
    literals = _model_in(model) if isinstance(model, str | os.PathLike) else list(model)
    cover = placements(instance.rest)
    if shuffle is not None:
        old = (Chance(shuffle).permutation(cover.n_options) + 1).tolist()
        literals = [old[abs(x) - 1] * (x // abs(x)) for x in literals if 0 < abs(x) <= len(old)]
    advice = ". Are board, pieces and shuffle those of the export?"
    tiling = decoded(instance, cover, literals, advice)
    return Tileable(tiling, solver="model", seconds=clock.now() - started, instance=instance)


def _model_in(path: StrPath) -> list[int]:
    satisfiable, model = read_solver_output(read_text(path), name_of(path))
    if model is None:
        cause = ": the solver says unsatisfiable" if satisfiable is False else " (no `v` lines)"
        raise InputError(f"there is no model in {name_of(path)}{cause}")
    return model
