"""Forced placements: a required cell that only one placement covers takes that placement.

This keeps every tiling, so it preserves existence, the count and the optimum.
"""

import numpy as np

from tilesat.cover.exact_cover import Placements


def forced_options(cover: Placements) -> list[int]:
    """Return the forced placements in an order in which each is forced by those before it.

    It stops early once some cell is left with no placement, or a piece is used up and wanted again.
    """
    first, options = cover.by_item
    degree = np.diff(first)
    if (cover.required & (degree == 0)).any():
        return []
    queue = np.flatnonzero(cover.required & (degree == 1)).tolist()
    # Memory views index as fast as lists, without converting arrays that are mostly left alone.
    start, items, ways, at, of = (
        a.data for a in (cover.start, cover.items, degree, first, options)
    )
    waiting, gone = bytearray(cover.required), bytearray(cover.n_options)
    stock, kinds = [piece.most for piece in cover.pieces], cover.kind.data
    forced: list[int] = []
    for cell in queue:
        if not waiting[cell]:
            continue
        way = at[cell]
        while gone[chosen := of[way]]:
            way += 1
        if (left := stock[kind := kinds[chosen]]) is not None:
            if left == 0:
                break
            stock[kind] = left - 1
        forced.append(chosen)
        covered, stuck = items[start[chosen] : start[chosen + 1]], False
        for item in covered:
            waiting[item] = False
        for item in covered:
            for rival in of[at[item] : at[item + 1]]:
                if not gone[rival]:
                    gone[rival] = True
                    for other in items[start[rival] : start[rival + 1]]:
                        if waiting[other]:
                            ways[other] = remaining = ways[other] - 1
                            if remaining <= 1:
                                queue.append(other)
                                stuck |= remaining == 0
        if stuck:
            break
    return forced
