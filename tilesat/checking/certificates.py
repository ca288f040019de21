"""Check a certificate against an instance. Nothing here searches, and nothing trusts its maker."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tilesat.checking.arguments import areas, parity_clashes, weight_bounds
from tilesat.checking.lrat_lines import NoStep, steps_in
from tilesat.checking.words import clash_of_words
from tilesat.cover.named_cover import Problem
from tilesat.cover.placements import Placements
from tilesat.cover.placing import cover_of, placements
from tilesat.encodings.recipe import Recipe
from tilesat.errors import InputError
from tilesat.formats.answers import tiling_from_json
from tilesat.formats.certificates import FORMAT, recipe_in
from tilesat.model import Instance, Tiling, misplaced, two_bars
from tilesat.model.arrays import Array, as_lists, owners
from tilesat.runtime import clock


class _Flaw(Exception):
    """The certificate does not prove what it should."""


def flaw_in(problem: Problem, certificate: Mapping[str, Any]) -> str | None:
    """Return why a certificate fails to show that there is no tiling, or ``None`` if it holds."""
    if certificate.get("format") != FORMAT:
        raise InputError(
            f"the certificate has format {certificate.get('format')!r}; this release reads 1 and 2"
        )
    kind = certificate.get("kind")
    try:
        if kind == "drat":
            _check_drat(problem, certificate)
        elif kind == "lrat":
            _check_lrat(problem, certificate)
        elif isinstance(kind, str) and kind in _ARGUMENTS:
            _check_argument(kind, problem, certificate)
        else:
            kinds = ", ".join(["drat", "lrat", *_ARGUMENTS])
            raise InputError(f"a certificate's kind is {kinds}, not {kind!r}")
    except _Flaw as flaw:
        return str(flaw)
    return None


def _check_argument(kind: str, problem: Problem, certificate: Mapping[str, Any]) -> None:
    """Check a certificate whose ``kind`` is a key of `_ARGUMENTS`.

    It lists some forced tiles, and then a *set* of the cells that are left. The function for its
    kind gets that set as ``items``, and raises `_Flaw` unless the argument holds.
    """
    if not isinstance(problem, Instance):
        raise _Flaw(f"an argument by {kind} needs a board")
    # Arguments leave the rules out: what has no tiling without them has none with them.
    rest = _replay(problem.after(problem.placed), certificate)
    cover = placements(rest)
    _ARGUMENTS[kind](cover, _items(cover, certificate), certificate)


def _listed(certificate: Mapping[str, Any], key: str, entry: type) -> list[Any]:
    """Return a field of the certificate, which must be a list of values of the type ``entry``."""
    value = certificate.get(key)
    if not isinstance(value, list) or any(type(each) is not entry for each in value):
        raise InputError(f"the certificate's {key!r} must be a list of {entry.__name__} values")
    return value


def _replay(instance: Instance, certificate: Mapping[str, Any]) -> Instance:
    """Lay the forced tiles in order: each must be the only way left to cover one of its cells.

    Return the instance that is left.
    """
    forced: Tiling = tiling_from_json(certificate.get("forced", []))
    if not len(forced):
        return instance
    if fault := misplaced(instance.board, instance.pieces, forced):
        raise _Flaw(f"among the forced tiles, {fault}")
    cover = placements(instance)
    start, options = cover.by_item
    still_fits = np.ones(cover.n_options, bool)
    number = instance.board.numbering()
    for items in as_lists(forced.start, number[tuple(forced.cells.T)]):
        ways = {item: options[start[item] : start[item + 1]] for item in items}
        required = [item for item in items if cover.required[item]]
        # The tile itself fits, as `misplaced` has shown. So where just one placement fits, that
        # placement is the tile.
        if not any(still_fits[ways[item]].sum() == 1 for item in required):
            raise _Flaw(f"the tile on {cover.cells[items].tolist()} is not forced")
        still_fits[np.concatenate(list(ways.values()))] = False
    return instance.after(forced)


def _items(cover: Placements, certificate: Mapping[str, Any]) -> Array:
    """Return the item number of each of the certificate's cells."""
    number = {tuple(cell): i for i, cell in enumerate(cover.cells.tolist())}
    items = []
    for cell in _listed(certificate, "cells", list):
        if any(type(x) is not int for x in cell) or tuple(cell) not in number:
            raise _Flaw(f"{cell} is not a free cell of the board, or is listed twice")
        items.append(number.pop(tuple(cell)))  # Popped, so that a repeat is not found.
    return np.array(items, np.int64)


def _touching(cover: Placements, items: Array) -> Array:
    """Return how many of the items each placement covers."""
    return np.bincount(owners(cover.start)[np.isin(cover.items, items)], minlength=cover.n_options)


def _sealed(cover: Placements, items: Array) -> Array:
    """Return `_touching`, having made sure that no placement lies partly in the set of items."""
    inside = _touching(cover, items)
    crossing = np.flatnonzero((inside > 0) & (inside < np.diff(cover.start)))
    if len(crossing):
        raise _Flaw(f"placement {cover.name(crossing[0])} lies partly outside the cells")
    return inside


def _check_words(cover: Placements, items: Array, certificate: Mapping[str, Any]) -> None:
    """No bar lies partly in the set, and the words of its boundary curves clash as it says."""
    bars = two_bars(cover.instance)
    if bars is None:
        raise _Flaw("boundary words say nothing about these pieces, or this kind of board")
    _sealed(cover, items)
    grid = np.zeros(cover.instance.board.size, bool)
    grid[tuple(cover.cells[items].T)] = True
    if clash_of_words(grid, bars) == certificate["kind"]:
        return
    if certificate["kind"] == "word":
        raise _Flaw("it is not so that just one boundary word fails to cancel")
    raise _Flaw("it is not so that just two boundary words fail to cancel, and are not conjugate")


def _check_area(cover: Placements, items: Array, _: Mapping[str, Any]) -> None:
    """No placement lies partly in the set, and the pieces that fit in it cannot make its area."""
    inside = _sealed(cover, items)
    supplies = []
    for kind, piece in enumerate(cover.pieces):
        is_inside = inside[cover.kind == kind] > 0  # For each placement of the piece.
        if piece.least and not len(is_inside):
            return  # A piece that must be used fits nowhere, which refutes the instance.
        if is_inside.any():
            # Only a piece that fits nowhere else owes its least count to these cells.
            supplies.append(piece if is_inside.all() else piece.at_most())
    # Optional cells may stay uncovered, so any area from that of the required cells up would do.
    needed = int(cover.required[items].sum())
    areas_from_needed_up = areas(supplies, len(items)) >> needed
    if areas_from_needed_up:
        raise _Flaw(f"the pieces can make an area from {needed} to {len(items)}")


def _check_hall(cover: Placements, items: Array, _: Mapping[str, Any]) -> None:
    """The set breaks Hall's condition: it has fewer neighbours than cells.

    A *neighbour* is a cell outside the set that shares a placement with a cell in it. If each cell
    of the set needs a tile of its own, and that tile covers a neighbour, there are too few
    neighbours.
    """
    inside = _touching(cover, items)
    if not cover.required[items].all():
        raise _Flaw("the set holds an optional cell")
    if (inside > 1).any() or (np.diff(cover.start)[inside > 0] < 2).any():
        raise _Flaw("one piece covers two cells of the set, or one without a neighbour")
    neighbours = np.setdiff1d(cover.items[inside[owners(cover.start)] > 0], items)
    if len(neighbours) >= len(items):
        raise _Flaw(f"the {len(items)} cells have {len(neighbours)} neighbours, which is enough")


def _check_weights(cover: Placements, items: Array, certificate: Mapping[str, Any]) -> None:
    """By the weights on the set, the pieces of any tiling outweigh the cells that they cover."""
    given = _listed(certificate, "weights", int)
    if len(given) != len(items):
        raise _Flaw(f"there are {len(given)} weights for {len(items)} cells")
    sums_fit_in_word = sum(map(abs, given)) < 2**62
    weights = np.zeros(cover.n_items, np.int64 if sums_fit_in_word else object)
    weights[items] = given
    pieces, cells = weight_bounds(cover, weights)
    if pieces <= cells:
        raise _Flaw(f"the pieces can weigh {pieces} and the cells {cells}: no contradiction")


def _check_parity(cover: Placements, items: Array, _: Mapping[str, Any]) -> None:
    """No choice of pieces has the board's area and covers the right parity of the set's cells."""
    if not parity_clashes(cover, np.isin(np.arange(cover.n_items), items)):
        raise _Flaw("the pieces can cover the right parity of the marked cells")


def flaw_in_steps(problem: Problem, batches: Iterable[Array]) -> str | None:
    """Return why some batches of LRAT steps do not refute a problem's plain CNF, or ``None``."""
    with clock.importing():
        from tilesat.checking.lrat import flaw_in_lrat

    rest = problem.rest if isinstance(problem, Instance) else problem
    flaw = flaw_in_lrat(Recipe().cnf(cover_of(rest)).blocks, batches)
    return f"the LRAT proof fails: {flaw}" if flaw else None


def _check_lrat(problem: Problem, certificate: Mapping[str, Any]) -> None:
    """The proof refutes the plain CNF, which is built afresh."""
    try:
        flaw = flaw_in_steps(problem, steps_in(_listed(certificate, "proof", str)))
    except NoStep as error:
        flaw = f"the LRAT proof fails: {error}"
    if flaw:
        raise _Flaw(flaw)


def _check_drat(problem: Problem, certificate: Mapping[str, Any]) -> None:
    """The proof refutes the formula that the certificate names, which is built afresh."""
    with clock.importing():
        from tilesat.checking.rup import flaw_in_proof

    recipe = recipe_in(certificate)
    proof = _listed(certificate, "proof", str)
    rest = problem.rest if isinstance(problem, Instance) else problem
    if reason := recipe.why_not(rest):
        raise _Flaw(reason)
    if flaw := flaw_in_proof(recipe.cnf(cover_of(rest)).blocks, proof):
        raise _Flaw(f"the DRAT proof fails: {flaw}")


_ARGUMENTS = {
    "area": _check_area,
    "hall": _check_hall,
    "weights": _check_weights,
    "word": _check_words,
    "conjugacy": _check_words,
    "parity": _check_parity,
}
