"""What is to be drawn, apart from how: flat panels of painted cells."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tilesat.errors import InputError
from tilesat.model import (
    BareCover,
    Board,
    Cell,
    Instance,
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
from tilesat.model.display import Drawable
from tilesat.render import palette

Thing = Drawable | Piece | Iterable[Drawable | Piece]

#: Beyond this many places, cells are too small to carry a label.
_LABELLED_AREA = 2_500


class TooLarge(InputError):
    """There are more cells than this kind of picture can show."""


@dataclass(frozen=True)
class Panel:
    """One layer of a board. Each array has a row for each of its rows."""

    #: The paint of each place; a hole has that of the paper.
    paint: Array
    #: The tile on each place, or -1.
    owner: Array
    #: For rows and for columns: whether a tile, or the route, goes on to the next place.
    links: tuple[Array, Array]
    #: For rows and for columns: whether the last is glued to the first.
    wraps: tuple[bool, bool] = (False, False)
    routed: bool = False
    labels: Mapping[Cell, str] = field(default_factory=dict)
    title: str = ""


class Scene(NamedTuple):
    """Panels, of which each ``layers`` in a row belong together, and words to go below them."""

    panels: list[Panel]
    layers: int = 1
    caption: str = ""


@dataclass(frozen=True)
class _Subject:
    board: Board
    tiling: Tiling = field(default_factory=Tiling)
    #: The names of all pieces on offer, which fix the colours of those that occur once.
    names: Sequence[str] = ()
    weights: Mapping[Cell, int] = field(default_factory=dict)
    route: Route | None = None
    title: str = ""
    caption: str = ""


def has_picture(thing: object) -> bool:
    """Say whether a picture tells what a thing has to tell. That of a count would not."""
    if isinstance(getattr(thing, "instance", thing), BareCover):
        return False
    if isinstance(thing, Untileable | Unroutable):
        return thing.instance is not None
    if isinstance(thing, Unknown):
        return thing.best is not None
    return isinstance(thing, Tileable | Optimal | Routed | Board | Instance | Tiling | Route)


def scene_of(thing: Thing, most: int) -> Scene:
    """Return the scene of a thing or of several, or raise `TooLarge` past ``most`` places."""
    sheet = isinstance(thing, Iterable) and not isinstance(thing, Drawable | str)
    subjects, area = [], 0
    for number, item in enumerate(thing if sheet and isinstance(thing, Iterable) else [thing]):
        subject = _of_piece(item, number) if isinstance(item, Piece) else _subject(item)
        area += math.prod(max(1, side) for side in subject.board.size)
        if area > most:
            raise TooLarge(f"there are too many cells to draw: more than {most:,}")
        subjects.append(replace(subject, title=subject.title or (str(number + 1) if sheet else "")))
    if not subjects:
        raise InputError("there is nothing to draw")
    stacks = [_panels(subject) for subject in subjects]
    panels = [panel for stack in stacks for panel in stack]
    layers = len(stacks[0]) if sheet and len(set(map(len, stacks))) == 1 else 1
    return Scene(panels, layers, "" if sheet else subjects[0].caption)


def _subject(thing: object) -> _Subject:
    match thing:
        case BareCover():
            raise InputError("a bare exact cover has no board to draw")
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
    fill = getattr(result, "tiling", getattr(result, "best", None))
    if result.instance is None and fill is None:
        raise InputError(f"cannot draw a result that is {result.status} without its board")
    subject = _subject(result.instance or fill)
    if fill is not None:
        subject = replace(subject, tiling=fill)
    match result:
        case Untileable(core=tuple(core)):
            caption = f"Untileable. {result._core_in_words()}"
            return replace(subject, weights=dict.fromkeys(core, 1), caption=caption)
        case Untileable(reason):
            return replace(subject, weights=result.obstruction, caption=f"Untileable. {reason}")
        case Unroutable(reason):
            return replace(subject, caption=f"No route. {reason}")
        case Optimal(value):
            return replace(subject, caption=f"Optimal, with value {value}.")
        case Unknown(cause):
            return replace(subject, caption=f"Unknown: the {cause} limit was reached.")
    return subject


def _of_piece(piece: Piece, number: int) -> _Subject:
    tiling = Tiling([(piece.name, piece.shape_in(max(2, len(piece.cells[0]))))])
    return _Subject(_board_under(tiling), tiling, [*[""] * number, piece.name], title=piece.name)


def _board_under(tiling: Tiling) -> Board:
    if not tiling.area:
        return Board((0, 0))
    if tiling.cells.min() < 0:
        raise InputError("cannot draw a tiling with negative coordinates")
    grid = np.zeros_like(Board((tiling.cells.max(axis=0) + 1).tolist()).grid)
    grid[tuple(tiling.cells.T)] = 1
    return Board.from_grid(grid)


def _panels(subject: _Subject) -> list[Panel]:
    board, tiling = subject.board, subject.tiling
    if not all(board.size):
        return _panels(_Subject(Board((1, 1), [(0, 0)]), title=subject.title or "no cells"))
    paint = np.array([palette.PAPER, palette.FLOOR, palette.SPARE], np.uint8)[board.grid]
    owner = np.full(board.size, -1, np.int32)
    if tiling.area:
        owner[tuple(tiling.cells.T)] = owners(tiling.start)
        paints = palette.tile_paints(owner, board.wrap, _wishes(subject))
        paint[owner >= 0] = paints[owner[owner >= 0]]
    if weights := subject.weights:
        paint[tuple(np.array(list(weights)).T)] = palette.weight_paints(list(weights.values()))
    flat = (board.ndim - 2, board.ndim - 1)
    down, right = (_links(subject, owner, axis) for axis in flat)
    labels = _labels(subject) if math.prod(board.size[-2:]) <= _LABELLED_AREA else {}
    return [
        Panel(
            paint[layer],
            owner[layer],
            (down[layer], right[layer]),
            (flat[0] in board.wrap, flat[1] in board.wrap),
            subject.route is not None,
            labels.get(layer, {}),
            ", ".join(filter(None, [subject.title, *(f"layer {index}" for index in layer)])),
        )
        for layer in np.ndindex(board.size[:-2])
    ]


def _wishes(subject: _Subject) -> Array:
    """Colour by piece if no piece repeats, and else by a hash of where each tile lies."""
    tiling = subject.tiling
    uses = tiling.uses()
    if max(uses.values()) == 1 and uses.keys() <= set(subject.names):
        return np.array([subject.names.index(tiling.names[piece]) for piece in tiling.piece])
    places = np.ravel_multi_index(tuple(tiling.cells.T), subject.board.size)
    mixed = (np.add.reduceat(places, tiling.start[:-1]) + 1) * 2654435761 % 2**31
    wishes: Array = (mixed ^ mixed >> 15) * 73244475 >> 20
    return wishes


def _links(subject: _Subject, owner: Array, axis: int) -> Array:
    board = subject.board
    links: Array = (owner >= 0) & (owner == palette.shifted(owner, axis, axis in board.wrap))
    for a, b in map(sorted, subject.route.edges if subject.route else ()):
        if a[axis] != b[axis]:
            links[a if a[axis] + 1 == b[axis] else b] = True
    return links


def _labels(subject: _Subject) -> dict[Cell, dict[Cell, str]]:
    """Return, by layer: weights, the names of pieces, and where a route changes its layer."""
    words: dict[Cell, str] = {}
    if len(set(subject.names) - {""}) > 1:
        for name, cells in subject.tiling:
            for layer in {cell[:-2] for cell in cells}:
                part = [cell for cell in cells if cell[:-2] == layer]
                middle = np.square(part - np.mean(part, axis=0)).sum(axis=1).argmin()
                words[part[middle]] = name.removeprefix("soma-")
    if len(set(subject.weights.values())) > 1:
        words |= {cell: str(weight) for cell, weight in subject.weights.items()}
    for a, b in subject.route.edges if subject.route else ():
        for here, there in ((a, b), (b, a)) if a[:-2] != b[:-2] else ():
            words[here] = words.get(here, "") + "<>"[there > here]
    labels: dict[Cell, dict[Cell, str]] = {}
    for cell, word in words.items():
        labels.setdefault(cell[:-2], {})[cell[-2:]] = word
    return labels
