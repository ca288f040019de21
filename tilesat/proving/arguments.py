"""Choose the derivation for a short argument: a colouring, a count of areas, or boundary words."""

from collections.abc import Iterator

import numpy as np

from tilesat.cover.placements import Placements
from tilesat.encodings.recipe import Recipe
from tilesat.errors import Declined
from tilesat.model import Array, Instance, Tiling, Untileable, two_bars
from tilesat.model.proof import Proof
from tilesat.proving.colourings import claim_by_inequality, claim_by_residues
from tilesat.proving.draft import Draft
from tilesat.proving.remainder import Remainder
from tilesat.proving.words import claim_by_words


def proof_from_argument(cover: Placements, argument: Untileable, forced: Tiling) -> Proof:
    """Return the proof for an argument that holds once the ``forced`` tiles are down.

    The board must be flat and not wrapped, and the pieces connected.
    """
    assert argument.certificate is not None
    kind = argument.certificate["kind"]
    cells = map(tuple, cover.cells.tolist())
    weights = np.array([argument.obstruction.get(cell, 0) for cell in cells], np.int64)
    draft = Draft(Recipe().cnf(cover))
    remainder = Remainder(cover, forced)
    remainder.claim_forced(draft)
    if kind in ("word", "conjugacy"):
        bars = two_bars(Instance(cover.instance.board, cover.pieces))
        assert bars is not None
        regions = remainder.regions_around(weights != 0)
        is_refuted = any(claim_by_words(draft, region, bars) for region in regions)
    elif kind == "parity":
        candidates = _weights_for_parity(cover, weights)
        is_refuted = any(claim_by_residues(draft, remainder, each) for each in candidates)
    else:
        is_refuted = claim_by_residues(draft, remainder, weights)
        is_refuted = is_refuted or claim_by_inequality(draft, remainder, weights)
    if not is_refuted:
        raise Declined(f"it has no derivation for this argument by {kind}")
    return draft.concluded()


def _weights_for_parity(cover: Placements, is_marked: Array) -> Iterator[Array]:
    """Yield weights whose residues may tell what the parity of some marked cells does.

    If each piece has area A and covers an odd number of marked cells, then it weighs a multiple of
    2A once every cell weighs 1, and a marked one A more.
    """
    yield is_marked
    for area in sorted({piece.area for piece in cover.pieces}):
        yield 1 + area * is_marked
