"""Forced placements: a required cell that only one placement covers takes that placement.

This keeps every tiling, so it preserves existence, the count and the optimum.
"""

import numpy as np

from tilesat.cover.placements import Placements


def forced_options(cover: Placements) -> list[int]:
    """Return the forced placements in an order in which each is forced by those before it.

    It stops early once some cell is left with no placement, or a piece is used up and wanted again.

    This is unit propagation. The cover's items are the cells, and its options the placements.
    """
    n_covering = np.diff(cover.by_item[0])
    if (cover.required & (n_covering == 0)).any():
        return []
    # The required cells that have just one placement left.
    queue = np.flatnonzero(cover.required & (n_covering == 1)).tolist()
    # Memory views index as fast as lists, without converting arrays that are mostly left alone.
    option_start, items = cover.start.data, cover.items.data
    item_start, options = (array.data for array in cover.by_item)
    kind_of = cover.kind.data
    ways_left = n_covering.data
    needs_cover = bytearray(cover.required)
    ruled_out = bytearray(cover.n_options)
    # The copies left of each piece, or `None` for any number.
    stock = [piece.most for piece in cover.pieces]

    def only_option(item: int) -> int:
        """Return the one placement that is left for a cell."""
        at = item_start[item]
        while ruled_out[options[at]]:
            at += 1
        return options[at]

    def lay(chosen: int) -> bool:
        """Rule out what overlaps a placement. Say whether every cell can still be covered."""
        covered = items[option_start[chosen] : option_start[chosen + 1]]
        for item in covered:
            needs_cover[item] = False
        feasible = True
        for item in covered:
            for rival in options[item_start[item] : item_start[item + 1]]:
                if ruled_out[rival]:
                    continue
                ruled_out[rival] = True
                for other in items[option_start[rival] : option_start[rival + 1]]:
                    if needs_cover[other]:
                        ways = ways_left[other] - 1
                        ways_left[other] = ways
                        if ways == 1:
                            queue.append(other)
                        elif ways == 0:
                            feasible = False
        return feasible

    forced: list[int] = []
    for cell in queue:  # The queue grows while it is walked.
        if not needs_cover[cell]:
            continue
        chosen = only_option(cell)
        kind = kind_of[chosen]
        copies_left = stock[kind]
        if copies_left == 0:
            break
        if copies_left is not None:
            stock[kind] = copies_left - 1
        forced.append(chosen)
        if not lay(chosen):
            break
    return forced
