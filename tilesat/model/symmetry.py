"""One symmetry of a board, and what it does to cells and tilings."""

from collections.abc import Sequence
from dataclasses import dataclass

from tilesat.model.arrays import Array
from tilesat.model.piece import Motion, Piece
from tilesat.model.tiling import Tiling


@dataclass(frozen=True)
class Symmetry:
    """A ``motion``, then a ``shift``, modulo the board's ``size``.

    Piece ``i`` becomes piece ``pieces[i]``, which is the same piece unless it may not make the
    motion itself. So a reflection swaps L4 and J4 if they may only rotate, and a quarter turn swaps
    two fixed bars that lie at right angles.
    """

    motion: Motion
    shift: tuple[int, ...]
    size: tuple[int, ...]
    pieces: tuple[int, ...]

    def of_cells(self, cells: Array) -> Array:
        """Return the images of cells, one a row."""
        turned = cells[:, self.motion.axes] * self.motion.signs
        moved: Array = (turned + self.shift) % self.size
        return moved

    def of_tiling(self, tiling: Tiling, pieces: Sequence[Piece]) -> Tiling:
        """Return the image of a tiling."""
        if not len(tiling):
            return tiling
        becomes = {piece.name: pieces[j].name for piece, j in zip(pieces, self.pieces, strict=True)}
        names = [becomes[name] for name in tiling.names]
        return Tiling.from_arrays(names, tiling.piece, tiling.start, self.of_cells(tiling.cells))
