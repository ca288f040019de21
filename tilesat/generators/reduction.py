"""From a CNF formula to a region whose tilings by 3-bars match the models one to one.

Each variable is a closed loop, one cell wide, and so has two tilings. The loop's two long sides are
the columns of its literals. Each clause is a band across those columns, which can be tiled, and in
one way only, just when a literal of it is true. Clauses that lie apart share a band.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tilesat import limits
from tilesat.arguments import whole, wrong
from tilesat.checking.tilings import fault_in
from tilesat.errors import InputError, WrongAnswer
from tilesat.files import StrPath, name_of, read_text
from tilesat.formats.dimacs import Formula, parse_dimacs
from tilesat.generators.arrangement import BAND, COLUMN, arrange, bands
from tilesat.generators.bar_family import THREES
from tilesat.model import Array, Board, Instance, Tiling


def _stamps(picture: str) -> list[Array]:
    """Return the grids of some pictures that are drawn side by side."""
    rows = [line.split() for line in picture.strip().splitlines()]
    return [np.array([list(row) for row in stamp]) == "#" for stamp in zip(*rows, strict=True)]


#: The gadgets for a literal's column within a band. Where no clause is, the literal's wire runs
#: straight down (`_WIRE`). A clause that lacks the literal crosses the wire (`_CROSS`). A clause
#: that has the literal joins the wire by a gate: `_OR` if at least one literal must be true, and
#: `_ONE` if exactly one. The full rows 1 and 7 are the clause's upper and lower *rails*.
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
#: The two ends of a variable's loop.
[_TOP] = _stamps("""
    ...#######..
    ...#.....#..
    ...#.....#..
""")
[_BOTTOM] = _stamps("""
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
        source = os.fspath(formula)
        if source != "-":
            name = Path(source.removesuffix(".gz").removesuffix(".xz")).stem
        declared, formula = parse_dimacs(read_text(source), name_of(source))
        if n_variables is None:
            n_variables = declared
    n_variables, clauses = _checked(formula, n_variables)
    least_area = 2 * COLUMN * n_variables * (len(_TOP) + len(_BOTTOM))
    limits.enforce("cells", least_area, "the least area of the region's box")
    # The clauses that constrain anything: no repeats, and under OR no tautologies.
    binding = sorted({tuple(sorted(set(clause))) for clause in clauses})
    if not exactly_one:
        binding = [clause for clause in binding if not _is_tautology(clause)]
    parameters = {"variables": n_variables, "clauses": len(clauses), "exactly_one": exactly_one}
    meta: dict[str, object] = {"family": "reduction", "parameters": parameters, "order": []}
    if () in binding:
        # No model satisfies an empty clause, and no 3-bar tiles a single cell.
        grid = np.ones((1, 1), bool)
        meta |= {"status": "untileable", "known_by": "an empty clause"}
    else:
        order = arrange(n_variables, binding)
        meta["order"] = order
        grid = _region(order, binding, _ONE if exactly_one else _OR)
    return Instance(Board.from_grid(grid), THREES.pieces, name=name, meta=meta)


def decode(region: Instance, tiling: Tiling) -> list[int]:
    """Return the model, as literals, that a tiling of a region from `reduce` stands for."""
    order = _order_in(region)
    if fault := fault_in(region, tiling):
        raise WrongAnswer(f"this is no tiling of the region: {fault}")
    # A variable is true when one bar covers rows 3 to 5 of its positive literal's wire. These are
    # the three rows just below `_TOP`.
    hanging_columns = set()
    for _, cells in tiling:
        first_row, column = cells[0]
        last_row, _ = cells[-1]
        if first_row == 3 and last_row == 5:
            hanging_columns.add(column)
    literals = []
    for place, variable in enumerate(order):
        positive_wire = 2 * COLUMN * place + 3  # A wire is in column 3 of its gadget.
        literals.append(variable if positive_wire in hanging_columns else -variable)
    return sorted(literals, key=abs)


def _order_in(region: Instance) -> list[int]:
    """Return the order of the variables that `reduce` noted in a region, if it fits the board."""
    order = region.meta.get("order")
    if isinstance(order, list) and all(isinstance(variable, int) for variable in order):
        is_permutation = sorted(order) == list(range(1, len(order) + 1))
        width = 2 * COLUMN * len(order) + 1
        if is_permutation and region.board.size[1:] == (width,):
            return order
    raise InputError("this region is not as `reduce` wrote it: its meta has no fitting order")


def _is_tautology(clause: Sequence[int]) -> bool:
    """Say whether a clause of distinct literals has some variable with both signs."""
    return len({abs(literal) for literal in clause}) < len(clause)


def _checked(formula: Iterable[Iterable[int]], n_variables: int | None) -> Formula:
    """Return a formula in plain numbers, or raise `InputError`."""
    try:
        given = [list(clause) for clause in formula]
    except TypeError:
        raise InputError("a formula is a DIMACS file, or a list of lists of literals") from None
    clauses = []
    used = 0
    for number, clause in enumerate(given, 1):
        what = f"each literal of clause {number}"
        literals = [whole(literal, what) for literal in clause]
        if 0 in literals:
            raise wrong(0, what, "a whole number other than 0")
        clauses.append(literals)
        used = max([used, *map(abs, literals)])
    if n_variables is not None and n_variables < used:
        raise InputError(f"the formula has at least {used} variables, not {n_variables}")
    return Formula(n_variables or used, clauses)


def _region(order: Sequence[int], clauses: Sequence[Sequence[int]], gate: Array) -> Array:
    """Stamp the loops in ``order``, and the clauses with a ``gate`` on each literal."""
    column_of = {}
    for place, variable in enumerate(order):
        column_of[variable] = 2 * place
        column_of[-variable] = 2 * place + 1
    clause_columns = [sorted(column_of[literal] for literal in clause) for clause in clauses]
    band_of = bands([(columns[0], columns[-1]) for columns in clause_columns])
    n_bands = max(band_of, default=-1) + 1
    n = len(order)
    area = (len(_TOP) + BAND * n_bands + len(_BOTTOM)) * (2 * COLUMN * n + 1)
    limits.enforce("cells", area, "the area of the region's box")

    loops = np.vstack([np.tile(_TOP, n), np.tile(_WIRE, (n_bands, 2 * n)), np.tile(_BOTTOM, n)])
    # One more column, for an upper rail that ends beyond the last wire's gadget.
    grid = np.pad(loops, ((0, 0), (0, 1)))
    for band, columns in zip(band_of, clause_columns, strict=True):
        top = len(_TOP) + BAND * band
        span = range(columns[0], columns[-1] + 1)
        left = COLUMN * span.start
        right = COLUMN * span.stop
        stamps = [gate if column in columns else _CROSS for column in span]
        grid[top : top + BAND, left:right] = np.hstack(stamps)
        # The clause's lower rail starts a cell late, and its upper rail ends a cell late.
        grid[top + 7, left] = False
        grid[top + 1, right] = True
    return grid
