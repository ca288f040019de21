"""What is to be drawn, apart from how: flat panels of painted cells.

Each thing first becomes a subject, which is a board and what lies on it. Each layer of that board
then becomes a panel. A *place* is a position in the board's box, be it a cell or a hole.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tilesat.cover.named_cover import NamedCover
from tilesat.errors import InputError
from tilesat.model import (
    HOLE,
    REQUIRED,
    Backbone,
    Board,
    Cell,
    Instance,
    Marginals,
    Optimal,
    Piece,
    Result,
    Route,
    Routed,
    Tileable,
    Tiling,
    Unknown,
    Unroutable,
    Untileable,
)
from tilesat.model.arrays import Array, owners
from tilesat.notebook import Drawable
from tilesat.render import palette
from tilesat.render.heat import heat_of

Thing = Drawable | Piece | Iterable[Drawable | Piece]

#: Beyond this many places, cells are too small to carry a label.
_LABELLED_AREA = 2_500


class TooLarge(InputError):
    """There are more cells than this kind of picture can show."""


@dataclass(frozen=True)
class Panel:
    """One layer of a board. Each array has the shape (rows, columns)."""

    #: The paint of each place; a hole has that of the paper.
    paint: Array
    #: The tile on each place, or -1.
    owner: Array
    #: ``down`` and ``right``: whether the tile on a place, or the route, goes on to the place below
    #: it, and to the place on its right.
    links: tuple[Array, Array]
    #: For rows and for columns: whether the last is glued to the first.
    wraps: tuple[bool, bool] = (False, False)
    #: Whether the links are those of a route.
    routed: bool = False
    #: The words to write on places, by row and column.
    labels: Mapping[Cell, str] = field(default_factory=dict)
    title: str = ""
    #: In a band cut from a wider panel: whether a link comes into each place from its left.
    links_from_left: Array | None = None


class Scene(NamedTuple):
    """The panels of one picture, and words to go below them."""

    panels: list[Panel]
    #: So many consecutive panels are the layers of one board, and should be kept together.
    layers: int = 1
    caption: str = ""


@dataclass(frozen=True)
class _Subject:
    """One thing to draw: a board, and what lies on it."""

    board: Board
    tiling: Tiling = field(default_factory=Tiling)
    #: The names of all pieces on offer, which fix the colours of those that occur once.
    names: Sequence[str] = ()
    #: The weights of cells that show why there is no tiling.
    weights: Mapping[Cell, int] = field(default_factory=dict)
    #: For a heat map, the paint of each cell.
    heat: Array | None = None
    route: Route | None = None
    title: str = ""
    caption: str = ""


def has_picture(thing: object) -> bool:
    """Say whether a thing is worth drawing. A count, for example, is better shown as text."""
    if isinstance(getattr(thing, "instance", thing), NamedCover):
        return False
    if isinstance(thing, Untileable | Unroutable | Marginals | Backbone):
        return thing.instance is not None
    if isinstance(thing, Unknown):
        return thing.best is not None
    return isinstance(thing, Tileable | Optimal | Routed | Board | Instance | Tiling | Route)


def scene_of(thing: Thing, most: int) -> Scene:
    """Return the scene of a thing or of several, or raise `TooLarge` past ``most`` places."""
    if isinstance(thing, Drawable | str) or not isinstance(thing, Iterable):
        [subject] = _subjects([thing], most)
        return Scene(_panels(subject), caption=subject.caption)
    stacks = []
    for number, subject in enumerate(_subjects(thing, most), 1):
        titled = replace(subject, title=subject.title or str(number))
        stacks.append(_panels(titled))
    panels = [panel for stack in stacks for panel in stack]
    equally_deep = len({len(stack) for stack in stacks}) == 1
    return Scene(panels, layers=len(stacks[0]) if equally_deep else 1)


def _subjects(things: Iterable[object], most: int) -> list[_Subject]:
    """Return the subject of each thing, checking the area as it grows: they may be endless."""
    subjects = []
    area = 0
    for number, thing in enumerate(things):
        subject = _of_piece(thing, number) if isinstance(thing, Piece) else _subject(thing)
        area += math.prod(max(1, side) for side in subject.board.size)
        if area > most:
            raise TooLarge(f"there are too many cells to draw: more than {most:,}")
        subjects.append(subject)
    if not subjects:
        raise InputError("there is nothing to draw")
    return subjects


def _subject(thing: object) -> _Subject:
    match thing:
        case NamedCover():
            raise InputError("an exact cover has no board to draw")
        case Board():
            return _Subject(thing)
        case Instance(board, pieces, placed):
            return _Subject(board, placed, [piece.name for piece in pieces])
        case Tiling():
            return _Subject(_board_under(thing), thing, sorted(thing.names))
        case Route(board):
            return _Subject(board, route=thing)
        case Routed(route):
            return _subject(route)
        case Result():
            return _of_result(thing)
    raise InputError(f"cannot draw a {type(thing).__name__}; tilesat.load makes an instance")


def _of_result(result: Result) -> _Subject:
    tiling = result.best if isinstance(result, Unknown) else getattr(result, "tiling", None)
    if result.instance is None and tiling is None:
        raise InputError(f"cannot draw a result that is {result.status} without its board")
    subject = _subject(tiling if result.instance is None else result.instance)
    if tiling is not None:
        subject = replace(subject, tiling=tiling)
    match result:
        # The pattern matches only if there is a core, and not `None`.
        case Untileable(core=tuple(core)):
            caption = f"Untileable. {result.core_in_words()}"
            return replace(subject, weights=dict.fromkeys(core, 1), caption=caption)
        case Untileable(reason):
            return replace(subject, weights=result.obstruction, caption=f"Untileable. {reason}")
        case Marginals() | Backbone():
            paint, frozen, caption = heat_of(subject.board, result)
            return replace(subject, tiling=frozen, names=(), heat=paint, caption=caption)
        case Unroutable(reason):
            return replace(subject, caption=f"No route. {reason}")
        case Optimal(value):
            return replace(subject, caption=f"Optimal, with value {value}.")
        case Unknown(cause):
            return replace(subject, caption=f"Unknown: the {cause} limit was reached.")
    return subject


def _of_piece(piece: Piece, number: int) -> _Subject:
    ndim = max(2, len(piece.cells[0]))
    tiling = Tiling([(piece.name, piece.shape_in(ndim))])
    # Blank names stand for the pieces before this one, so that each has a colour of its own.
    names = [""] * number + [piece.name]
    return _Subject(_board_under(tiling), tiling, names, title=piece.name)


def _board_under(tiling: Tiling) -> Board:
    """Return the board of just the cells that a tiling covers."""
    if not tiling.area:
        return Board((0, 0))
    if tiling.cells.min() < 0:
        raise InputError("cannot draw a tiling with negative coordinates")
    box = Board((tiling.cells.max(axis=0) + 1).tolist())
    grid = np.zeros_like(box.grid)
    grid[tuple(tiling.cells.T)] = REQUIRED
    return Board.from_grid(grid)


def _panels(subject: _Subject) -> list[Panel]:
    """Return a panel for each layer. The last two axes of a board are its rows and columns."""
    board = subject.board
    if 0 in board.size:
        one_hole = Board((1, 1), holes=[(0, 0)])
        return _panels(_Subject(one_hole, title=subject.title or "no cells"))
    owner = _owner(board, subject.tiling)
    paint = _paint(subject, owner)
    row_axis = board.ndim - 2
    column_axis = board.ndim - 1
    down = _links(subject, owner, row_axis)
    right = _links(subject, owner, column_axis)
    has_room_for_labels = math.prod(board.size[-2:]) <= _LABELLED_AREA
    labels = _labels_by_layer(subject) if has_room_for_labels else {}
    return [
        Panel(
            paint=paint[layer],
            owner=owner[layer],
            links=(down[layer], right[layer]),
            wraps=(row_axis in board.wrap, column_axis in board.wrap),
            routed=subject.route is not None,
            labels=labels.get(layer, {}),
            title=_title(subject, layer),
        )
        for layer in np.ndindex(board.size[:-2])
    ]


def _title(subject: _Subject, layer: Cell) -> str:
    parts = [subject.title] if subject.title else []
    parts += [f"layer {index}" for index in layer]
    return ", ".join(parts)


def _owner(board: Board, tiling: Tiling) -> Array:
    """Return the tile on each place, or -1."""
    owner = np.full(board.grid.shape, -1, np.int32)
    if tiling.area:
        owner[tuple(tiling.cells.T)] = owners(tiling.start)
    return owner


def _paint(subject: _Subject, owner: Array) -> Array:
    """Return the paint of each place: the board's, under that of tiles, under that of weights."""
    # In the order of a grid's entries: a hole, a required cell and an optional one.
    board_paints = np.array([palette.PAPER, palette.FLOOR, palette.SPARE], np.uint8)
    paint: Array = board_paints[subject.board.grid]
    if subject.heat is not None:
        return np.where(subject.board.grid == HOLE, paint, subject.heat)
    if subject.tiling.area:
        tile_paints = palette.tile_paints(owner, subject.board.wrap, _wishes(subject))
        covered = owner >= 0
        paint[covered] = tile_paints[owner[covered]]
    if subject.weights:
        cells = np.array(list(subject.weights))
        paint[tuple(cells.T)] = palette.weight_paints(list(subject.weights.values()))
    return paint


def _wishes(subject: _Subject) -> Array:
    """Return the colour that each tile should get, unless a neighbour has it.

    It goes by piece if no piece repeats, and else by a hash of where the tile lies.
    """
    tiling = subject.tiling
    uses = tiling.uses()
    if max(uses.values()) == 1 and uses.keys() <= set(subject.names):
        return np.array([subject.names.index(tiling.names[piece]) for piece in tiling.piece])
    places = np.ravel_multi_index(tuple(tiling.cells.T), subject.board.size)
    place_sums = np.add.reduceat(places, tiling.start[:-1])
    return _hashed(place_sums)


def _hashed(numbers: Array) -> Array:
    """Scatter whole numbers by multiplying and shifting, so that near ones come out unrelated."""
    # The first factor is Knuth's, close to 2^32 divided by the golden ratio.
    mixed = (numbers + 1) * 2654435761 % 2**31
    mixed ^= mixed >> 15
    hashes: Array = (mixed * 73244475) >> 20
    return hashes


def _links(subject: _Subject, owner: Array, axis: int) -> Array:
    """Return, for each place, whether its tile or the route goes on to the next along an axis."""
    next_owner = palette.shifted(owner, axis, wraps=axis in subject.board.wrap)
    links: Array = (owner >= 0) & (owner == next_owner)
    if subject.route is None:
        return links
    for edge in subject.route.edges:
        low, high = sorted(edge)
        if low[axis] + 1 == high[axis]:
            links[low] = True
        elif low[axis] != high[axis]:  # The step crosses the seam, from the last to the first.
            links[high] = True
    return links


def _labels_by_layer(subject: _Subject) -> dict[Cell, dict[Cell, str]]:
    """Return the names of pieces, the weights, and where a route changes its layer.

    Names or weights that are all the same tell nothing, and are left out.
    """
    labels: dict[Cell, str] = {}
    if len(set(subject.names) - {""}) > 1:
        labels |= _piece_labels(subject.tiling)
    if len(set(subject.weights.values())) > 1:
        labels |= {cell: str(weight) for cell, weight in subject.weights.items()}
    if subject.route is not None:
        labels |= _layer_changes(subject.route)
    by_layer: dict[Cell, dict[Cell, str]] = defaultdict(dict)
    for cell, label in labels.items():
        by_layer[cell[:-2]][cell[-2:]] = label
    return by_layer


def _piece_labels(tiling: Tiling) -> dict[Cell, str]:
    """Name each tile once in each of its layers, on the cell that is nearest to its middle."""
    labels = {}
    for name, cells in tiling:
        for layer in {cell[:-2] for cell in cells}:
            in_layer = [cell for cell in cells if cell[:-2] == layer]
            middle = np.mean(in_layer, axis=0)
            distances = np.square(in_layer - middle).sum(axis=1)
            labels[in_layer[distances.argmin()]] = name.removeprefix("soma-")
    return labels


def _layer_changes(route: Route) -> dict[Cell, str]:
    """Mark a step to a later layer with ``>``, and one to an earlier layer with ``<``."""
    arrows: dict[Cell, str] = defaultdict(str)
    for a, b in route.edges:
        if a[:-2] != b[:-2]:
            arrows[a] += ">" if b > a else "<"
            arrows[b] += ">" if a > b else "<"
    return arrows
