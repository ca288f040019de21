"""Build a question into an exact cover, so that the cover's solutions are what is asked about."""

from dataclasses import replace
from typing import Any

import numpy as np

from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.folding import fold, with_ties
from tilesat.cover.maximality import spares_of
from tilesat.cover.named_cover import NamedCover
from tilesat.cover.placements import Placements
from tilesat.model import Count, Optimize, Question

#: A cover that can turn its solutions into tilings.
Decodable = Placements | NamedCover


def cover_for(cover: Decodable, question: Question[Any], *, may_fold: bool = True) -> ExactCover:
    """Return the cover whose solutions are maximal, symmetric, costed or marked, as is asked.

    The options stay the same unless the cover is folded, which is done to count the tilings that
    a symmetry fixes. Without ``may_fold``, constraints tie each placement to its image instead.
    """
    if isinstance(cover, NamedCover):  # It has no pieces or board, which all that follows needs.
        return cover
    if question.wants_maximal:
        cover = replace(cover, spares=spares_of(cover))
    if isinstance(question, Optimize):
        cost_of_kind = [question.cost(piece) for piece in cover.pieces]
        return replace(cover, costs=[cost_of_kind[kind] for kind in cover.kind.tolist()])
    if not isinstance(question, Count):
        return cover
    if question.by is not None:
        is_counted = np.array([piece.name == question.by for piece in cover.pieces], np.int64)
        cover = replace(cover, marks=is_counted[cover.kind])
    if question.fixed_by is None:
        return cover
    return fold(cover, question.fixed_by) if may_fold else with_ties(cover, question.fixed_by)
