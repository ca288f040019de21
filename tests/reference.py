"""Plain searches, the oracle for every solver. They use nothing of tilesat but the data."""

import itertools
import math
from collections import Counter

import tilesat


def determinant_sign(axes, signs):
    return (-1) ** sum(a > b for a, b in itertools.combinations(axes, 2)) * math.prod(signs)


def motions(ndim, mirrors=True):
    """Return each (axes, signs) that moves a square or cube onto itself, the identity first."""
    every = itertools.product(
        itertools.permutations(range(ndim)), itertools.product((1, -1), repeat=ndim)
    )
    return [motion for motion in every if mirrors or determinant_sign(*motion) > 0]


def moved(cell, axes, signs):
    return tuple(sign * cell[axis] for axis, sign in zip(axes, signs, strict=True))


def shifted(cell, shift, board):
    at = (x + step for x, step in zip(cell, shift, strict=True))
    return tuple(x % board.size[i] if i in board.wrap else x for i, x in enumerate(at))


def shape(cells):
    """Return some cells, moved so that the least of them is the origin."""
    first = min(cells)
    return frozenset(tuple(x - y for x, y in zip(cell, first, strict=True)) for cell in cells)


def shapes(piece, ndim):
    drawn = [(0,) * (ndim - len(cell)) + cell for cell in piece.cells]
    turn = piece.turn or ("free" if ndim == 2 else "rotate")
    allowed = motions(ndim, mirrors=turn == "free")[: 1 if turn == "fixed" else None]
    return {shape([moved(cell, *motion) for cell in drawn]) for motion in allowed}


def placements(instance):
    """Return every (piece name, frozenset of cells) that fits on the board."""
    board, cells, found = instance.board, set(instance.board.cells), set()
    for piece in instance.pieces:
        for own, origin in itertools.product(shapes(piece, board.ndim), cells):
            laid = frozenset(shifted(cell, origin, board) for cell in own)
            if len(laid) == len(own) and laid <= cells:
                found.add((piece.name, laid))
    return found


class Implies(tilesat.Rule):
    """A user's own rule: whoever lays the first of two tiles lays the second."""

    def __init__(self, first, second):
        self.tiles = first, second

    def constraints(self, placements):
        first, second = (placements.variable(*tile) for tile in self.tiles)
        yield [-first, second], 1, None

    def allows(self, instance, tiling):
        first, second = (tilesat.Tile(*tile) in tiling for tile in self.tiles)
        return second or not first


def demands(instance):
    """Return the rules in their smallest parts. Each is a word, and things that can be moved."""
    ndim, found = instance.board.ndim, set()
    for rule in instance.rules:
        kind, _, detail = str(rule).partition(":")
        if isinstance(rule, Implies):
            first, second = (as_set(tilesat.Tiling([tile])) for tile in rule.tiles)
            found |= {("implies", first, second)} if first != second else set()
        elif isinstance(rule, tilesat.Among):
            found.add(("among", as_set(rule.tiles), rule.count))
        elif kind == "fault-free":
            axes = {"": range(ndim), "rows": [ndim - 2], "columns": [ndim - 1], "layers": [0]}
            found |= {("crossed", axis) for axis in axes[detail]}
        elif kind == "apart":
            found |= {("apart", p.name) for p in instance.pieces if detail in ("", p.name)}
        else:
            found.add(("tatami",))
    return found


def keeps(board, demand, packing):
    """Say whether a packing keeps one part of a rule."""
    owner = {cell: tile for tile in packing for cell in tile[1]}

    def step(cell, *axes):
        return shifted(cell, [int(axis in axes) for axis in range(board.ndim)], board)

    match demand:
        case ("implies", first, second):
            return second <= packing or not first <= packing
        case ("among", tiles, (least, most)):
            return least <= len(tiles & packing) <= (math.inf if most is None else most)
        case ("crossed", axis) if axis in board.wrap:
            side, spans = board.size[axis], [{c[axis] for c in cells} for _, cells in packing]
            lines = range(side if side > 1 and board.area else 0)
            return all(any({at, (at + 1) % side} <= span for span in spans) for at in lines)
        case ("crossed", axis):
            box, spans = [c[axis] for c in board.cells], [[c[axis] for c in t[1]] for t in packing]
            lines = range(min(box, default=0), max(box, default=0))
            return all(any(min(span) <= at < max(span) for span in spans) for at in lines)
        case ("apart", name):
            pairs = ({owner[c], owner.get(step(c, a))} for c in owner for a in range(board.ndim))
            return all(sum(tile is not None and tile[0] == name for tile in p) < 2 for p in pairs)
    planes = itertools.combinations(range(board.ndim), 2)
    blocks = ([c, step(c, a), step(c, b), step(c, a, b)] for a, b in planes for c in owner)
    return all(len({owner[cell] for cell in block if cell in owner}) < 4 for block in blocks)


class TooMany(Exception):
    """The search would take longer than a test should."""


def packings(instance, partial=False, maximal=False, most_nodes=math.inf):
    """Return every tiling (or packing, or maximal packing) as a frozenset of placements."""
    options, found, nodes = placements(instance), [], itertools.count()
    skippable = set(instance.board.cells) if partial or maximal else instance.board.optional
    most = {p.name: math.inf if p.most is None else p.most for p in instance.pieces}
    parts = demands(instance)

    def allowed(chosen):
        return all(keeps(instance.board, demand, frozenset(chosen)) for demand in parts)

    def extend(undecided, empty, chosen):
        if next(nodes) > most_nodes:
            raise TooMany
        used = Counter(name for name, _ in chosen)
        if any(used[name] > most[name] for name in used):
            return
        if not undecided:
            enough = all(used[piece.name] >= piece.least for piece in instance.pieces)
            room = maximal and any(
                cells <= empty and used[name] < most[name] and allowed([*chosen, (name, cells)])
                for name, cells in options
            )
            if enough and not room and allowed(chosen):
                found.append(frozenset(chosen))
            return
        cell = min(undecided)
        for name, cells in options:
            if cell in cells and cells <= undecided:
                extend(undecided - cells, empty, [*chosen, (name, cells)])
        if cell in skippable:
            extend(undecided - {cell}, empty | {cell}, chosen)

    placed = list(as_set(instance.placed))
    extend(set(instance.board.cells).difference(*(cells for _, cells in placed)), set(), placed)
    return found


def as_set(tiling):
    """Return a tilesat tiling in the form that `packings` uses."""
    return frozenset((tile.piece, frozenset(tile.cells)) for tile in tiling)


def weight(instance, packing):
    weights = {piece.name: piece.weight for piece in instance.pieces}
    return math.prod(weights[name] for name, _ in packing)


def value(instance, packing, goal):
    """Return what a goal of `optimize` makes of a packing."""
    weights = {piece.name: piece.weight for piece in instance.pieces}
    if goal.endswith("weight"):
        return sum(weights[name] for name, _ in packing)
    return sum(len(cells) for _, cells in packing) if goal == "max-cover" else len(packing)


def renaming(instance, motion):
    """Return what a motion makes of each piece, or None if it does not keep the set of pieces."""
    ndim, names = instance.board.ndim, {}
    for piece in instance.pieces:
        image = {shape([moved(cell, *motion) for cell in own]) for own in shapes(piece, ndim)}
        partners = (
            other.name
            for other in instance.pieces
            if other.name not in names.values()
            and (other.least, other.most, other.weight) == (piece.least, piece.most, piece.weight)
            and shapes(other, ndim) == image
        )
        names[piece.name] = next(partners, None)
    return None if None in names.values() else names


def symmetries(instance, mirrors):
    """Return the maps of packings that keep the board, pieces, placed tiles and rules."""
    board, cells, placed = instance.board, instance.board.cells, as_set(instance.placed)
    girth = [board.size[axis] if axis in board.wrap else None for axis in range(board.ndim)]
    group = []
    for axes, signs in motions(board.ndim, mirrors):
        names = renaming(instance, (axes, signs))
        if names is None or [girth[axis] for axis in axes] != girth:
            continue
        turned = {cell: moved(cell, axes, signs) for cell in cells}
        for target in cells:  # Where the first cell goes settles the rest.
            shift = [a - b for a, b in zip(target, turned[cells[0]], strict=True)]
            image = {cell: shifted(turned[cell], shift, board) for cell in cells}

            def move(packing, names=names, image=image):
                return frozenset((names[name], frozenset(map(image.get, c))) for name, c in packing)

            kept = [{*map(image.get, own)} == set(own) for own in (cells, board.optional)]
            moved_parts = {_moved_demand(part, move, names, axes) for part in demands(instance)}
            if all(kept) and move(placed) == placed and moved_parts == demands(instance):
                group.append(move)
    return group


def _moved_demand(demand, move, names, axes):
    match demand:
        case ("crossed", axis):
            return "crossed", axes.index(axis)
        case ("apart", name):
            return "apart", names[name]
    return tuple(move(part) if isinstance(part, frozenset) else part for part in demand)


def orbits(instance, packings, mirrors):
    """Return the classes of some packings up to symmetry, found by moving whole packings about."""
    group = symmetries(instance, mirrors)
    return {frozenset([packing, *(move(packing) for move in group)]) for packing in packings}
