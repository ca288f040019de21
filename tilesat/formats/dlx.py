"""An exact cover in the text form of Knuth's DLX programs, with one solution for each tiling.

The first line lists the primary items, then ``|`` and the secondary ones; each further line is an
option. A name has at most 8 bytes. Multiplicities (``2:3|name``) need DLX3 or its kin.
"""

import re
from collections.abc import Iterable

from tilesat.encodings.cover import Placements
from tilesat.model.arrays import as_lists


def dlx_text(cover: Placements, comments: Iterable[str] = ()) -> str:
    """Return the DLX file of an instance's placements."""
    cells, pieces = _cell_names(cover), _piece_names(cover)
    required, placements = cover.required.tolist(), as_lists(cover.start, cover.items)
    primary = [name for name, needed in zip(cells, required, strict=True) if needed]
    secondary = [name for name, needed in zip(cells, required, strict=True) if not needed]
    # A count that cannot be met leaves its piece an item in no option.
    most = {kind: high if low <= high else 0 for kind, low, high in cover.multiplicities}
    options = [
        [pieces[kind]] * (kind in most) + [cells[i] for i in items]
        for kind, items in zip(cover.kind.tolist(), placements, strict=True)
        if most.get(kind) != 0
    ]
    # DLX never picks an option without a primary item, so optional cells then get slack options.
    if not all(any(required[i] for i in items) for items in placements):
        options += [[name] for name in secondary]
        primary, secondary = primary + secondary, []
    for kind, low, high in cover.multiplicities:
        if low > high or high == 1:
            (primary if low else secondary).append(pieces[kind])
        elif high:
            primary.append(f"{low}:{high}|{pieces[kind]}")
    if not primary:
        primary.append("!")
        options.append(["!"])
    items = [*primary, "|", *secondary] if secondary else primary
    lines = [*(f"| {line}" for line in comments), *map(" ".join, [items, *options])]
    return "".join(f"{line}\n" for line in lines)


def _cell_names(cover: Placements) -> list[str]:
    """Name the cells ``row,col``, or by their numbers where that would be too long."""
    names = [",".join(map(str, cell)) for cell in cover.cells.tolist()]
    return (
        names if all(len(name) <= 8 for name in names) else [f"@{i:x}" for i in range(len(names))]
    )


def _piece_names(cover: Placements) -> list[str]:
    """Keep the names that are legal and cannot be taken for a cell's; number the others."""
    return [
        piece.name if re.fullmatch(r"[A-Za-z0-9_-]{1,8}", piece.name) else f"#{kind}"
        for kind, piece in enumerate(cover.pieces)
    ]
