"""From a CNF formula to a region whose tilings by 3-bars match the models one to one.

Each variable is a closed loop, one cell wide, and so has two tilings. The loop's two long sides are
the columns of its literals. Each clause is a band across those columns, which can be tiled, and in
one way only, just when a literal of it is true. Clauses that lie apart share a band.
"""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

import numpy as np

from tilesat import limits
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.dimacs import Formula, parse_dimacs
from tilesat.generators.arrangement import BAND, COLUMN, arrange, bands
from tilesat.generators.family import THREES
from tilesat.model import Array, Board, Instance, Tiling, fault_in


def _stamps(picture: str) -> list[Array]:
    rows = [line.split() for line in picture.strip().splitlines()]
    return [np.array([list(row) for row in stamp]) == "#" for stamp in zip(*rows, strict=True)]


_WIRE, _CROSS, _OR, _ONE = _stamps("""
    ...#..   ...#..   ...#..   ...#..
    ...#..   ######   ######   ######
    ...#..   .#####   .###..   ...#..
    ...#..   .##.##   .##...   ...###
    ...#..   .#####   .##...   ...###
    ...#..   ..###.   .##...   ....##
    ...#..   ...#..   .###..   ...###
    ...#..   ######   ######   ######
    ...#..   .#####   ...###   .###..
    ...#..   .##.##   ....##   .##...
    ...#..   .#####   ...###   .###..
    ...#..   ..###.   ...###   .###..
""")
(_TOP,) = _stamps("""
    ...#######..
    ...#.....#..
    ...#.....#..
""")
(_BOTTOM,) = _stamps("""
    ...#.....#..
    ...#.....#..
    ...#.....#..
    ...#######..
""")


def reduce(
    formula: StrPath | Iterable[Iterable[int]],
    n_variables: int | None = None,
    *,
    exactly_one: bool = False,
) -> Instance:
    """Return a region with as many tilings by 3-bars as the formula has models.

    ``formula`` is a DIMACS file or a list of clauses. ``n_variables`` may add variables that occur
    in no clause. With ``exactly_one``, a clause needs exactly one of its distinct literals true.

    >>> region = reduce([[1, 2], [-1, -2]])
    >>> region.board.size, region.meta["order"]
    ((31, 25), [1, 2])
    """
    name = "formula"
    if isinstance(formula, str | os.PathLike):
        if (source := os.fspath(formula)) != "-":
            name = Path(source.removesuffix(".gz").removesuffix(".xz")).stem
        declared, formula = parse_dimacs(read_text(source), name_of(source))
        n_variables = declared if n_variables is None else n_variables
    n_variables, clauses = _checked(formula, n_variables)
    limits.enforce("cells", 2 * COLUMN * 7 * n_variables, "the least area of the region's box")
    distinct = sorted({tuple(sorted(set(clause))) for clause in clauses})
    binding = [c for c in distinct if exactly_one or len(set(map(abs, c))) == len(c)]
    parameters = {"variables": n_variables, "clauses": len(clauses), "exactly_one": exactly_one}
    meta: dict[str, object] = {"family": "reduction", "parameters": parameters, "order": []}
    if () in binding:
        grid = np.ones((1, 1), bool)
        meta |= {"status": "untileable", "known_by": "an empty clause"}
    else:
        meta["order"] = order = arrange(n_variables, binding)
        grid = _region(order, binding, _ONE if exactly_one else _OR)
    return Instance(Board.from_grid(grid), THREES.pieces, name=name, meta=meta)


def decode(region: Instance, tiling: Tiling) -> list[int]:
    """Return the model, as literals, that a tiling of a region from `reduce` stands for."""
    order = region.meta.get("order")
    if not (
        isinstance(order, list)
        and all(isinstance(variable, int) for variable in order)
        and sorted(order) == list(range(1, len(order) + 1))
        and region.board.size[1:] == (2 * COLUMN * len(order) + 1,)
    ):
        raise InputError("this region is not as `reduce` wrote it: its meta has no fitting order")
    if fault := fault_in(region, tiling):
        raise WrongAnswer(f"this is no tiling of the region: {fault}")
    # A variable is true when a bar hangs from row 3 of its positive literal's column.
    true = {cells[0][1] for _, cells in tiling if (cells[0][0], cells[-1][0]) == (3, 5)}
    literals = [v if 2 * COLUMN * place + 3 in true else -v for place, v in enumerate(order)]
    return sorted(literals, key=abs)


def _checked(formula: Iterable[Iterable[int]], n_variables: int | None) -> Formula:
    try:
        clauses = [list(clause) for clause in formula]
    except TypeError:
        raise InputError("a formula is a DIMACS file, or a list of lists of literals") from None
    for number, clause in enumerate(clauses, 1):
        if not all(isinstance(literal, Integral) and literal for literal in clause):
            raise InputError(f"clause {number}: literals are whole numbers other than 0: {clause}")
    clauses = [list(map(int, clause)) for clause in clauses]
    used = max((abs(literal) for clause in clauses for literal in clause), default=0)
    if n_variables is not None and n_variables < used:
        raise InputError(f"the formula has at least {used} variables, not {n_variables}")
    return Formula(n_variables or used, clauses)


def _region(order: Sequence[int], clauses: Sequence[Sequence[int]], gate: Array) -> Array:
    """Stamp the loops in ``order``, and the clauses with a ``gate`` on each literal."""
    n, place = len(order), {variable: i for i, variable in enumerate(order)}
    columns = [sorted(2 * place[abs(x)] + (x < 0) for x in clause) for clause in clauses]
    band_of = bands([(own[0], own[-1]) for own in columns])
    n_bands = max(band_of, default=-1) + 1
    area = (len(_TOP) + BAND * n_bands + len(_BOTTOM)) * (2 * COLUMN * n + 1)
    limits.enforce("cells", area, "the area of the region's box")
    loops = np.vstack([np.tile(_TOP, n), np.tile(_WIRE, (n_bands, 2 * n)), np.tile(_BOTTOM, n)])
    grid = np.pad(loops, ((0, 0), (0, 1)))
    for band, own in zip(band_of, columns, strict=True):
        rows, low, high = grid[len(_TOP) + BAND * band :][:BAND], own[0], own[-1] + 1
        stamps = [gate if column in own else _CROSS for column in range(low, high)]
        rows[:, COLUMN * low : COLUMN * high] = np.hstack(stamps)
        rows[7, COLUMN * low], rows[1, COLUMN * high] = False, True
    return grid
