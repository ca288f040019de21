"""What the planner knows about an instance. Each fact is worked out once, when it is first used."""

import math
from functools import cached_property

import numpy as np

from tilesat.algorithms.search.probes import can_probe
from tilesat.cover.orders import along_axes, along_diagonals, along_short_side, frontier
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.model import Instance, two_bars
from tilesat.model.boxes import copies, why_not_boxes
from tilesat.model.symmetry_group import symmetries
from tilesat.solvers.planner.outlook import Outlook, outlooks

#: A puzzle has at least so many pieces that are used once at most, and their area is at least this
#: share of the required cells. Fewer leave no symmetry to break and no small tables, which is what
#: the bitboard search gains by.
_PUZZLE_PIECES = 5
_PUZZLE_SHARE = 0.75
#: A board is *thin* below so many pairs of adjacent cells per cell. A *wire*, a corridor one cell
#: wide, has one such pair per cell, and an open region has two.
_THIN = 1.6
#: The worst instances within these, such as the mutilated chessboard, take CaDiCaL hundredths of a
#: second.
_EASY_AREA = 64
_EASY_CLAUSES = 5_000
#: CP-SAT compares every pair of rectangles.
_MOST_BOXES = 100
#: On a larger board, merely writing the sweep's program takes long.
_SWEEPABLE_AREA = 50_000


class Survey:
    """The facts about one instance. None of them loads a solver."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.board = instance.board
        self.area = instance.board.area
        self.has_rules = bool(instance.rules)
        *across, longest = sorted(instance.board.size)
        #: The longest side of the box.
        self.length = longest
        #: The places in a slice across that side.
        self.breadth = math.prod(across)

    @property
    def is_all_optional(self) -> bool:
        """Whether every cell is optional, so that the pieces need only fit on the board."""
        return self.board.required_area == 0

    @cached_property
    def has_counts(self) -> bool:
        """Whether some piece's count might bind."""
        for piece in self.instance.pieces:
            may_run_out = piece.most is not None and piece.most < self.area // piece.area
            if piece.least or may_run_out:
                return True
        return False

    @cached_property
    def area_owed(self) -> int:
        """The area of the pieces that must be used."""
        return sum(piece.least * piece.area for piece in self.instance.pieces)

    @property
    def areas_allow_a_tiling(self) -> bool:
        """Whether the pieces have enough area between them, in units that divide the board's."""
        pieces = self.instance.pieces
        stock = sum(
            self.area if piece.most is None else piece.most * piece.area for piece in pieces
        )
        return stock >= self.area > 0 and self.area % math.gcd(*(p.area for p in pieces)) == 0

    @cached_property
    def is_dominoes(self) -> bool:
        """Whether the pieces are all dominoes, in unlimited supply."""
        pieces = self.instance.pieces
        return bool(pieces) and all(piece.is_domino and piece.unlimited for piece in pieces)

    @cached_property
    def is_two_bars(self) -> bool:
        """Whether one kind of bar lies across and one down, on a plain flat board."""
        return two_bars(self.instance) is not None

    @cached_property
    def is_puzzle(self) -> bool:
        """Whether pieces that are each used once make up most of the board."""
        single = [piece.area for piece in self.instance.pieces if piece.most == 1]
        fill_most = sum(single) >= _PUZZLE_SHARE * self.board.required_area
        return len(single) >= _PUZZLE_PIECES and fill_most

    @cached_property
    def is_few_boxes(self) -> bool:
        """Whether the pieces are rectangles with counts, and few enough for CP-SAT's intervals."""
        are_few = self.has_counts and copies(self.instance) <= _MOST_BOXES
        return are_few and not why_not_boxes(self.instance)

    @cached_property
    def clauses(self) -> int:
        """A bound on the clauses of the pairwise CNF."""
        ndim = self.board.ndim
        placements_on_a_cell = sum(
            piece.area * len(piece.orientations(ndim)) for piece in self.instance.pieces
        )
        return self.area * placements_on_a_cell**2 // 2

    @property
    def is_easy(self) -> bool:
        """Whether CaDiCaL is sure to find a tiling, or that there is none, at once."""
        is_small = self.area <= _EASY_AREA and self.clauses <= _EASY_CLAUSES
        return is_small and not self.has_rules and not self.has_counts

    @cached_property
    def _placements(self) -> Placements:
        return placements(self.instance)

    @cached_property
    def laid_out(self) -> Placements:
        """The placements, with the cells in order along the board's short side."""
        return along_short_side(self._placements)

    @cached_property
    def searches(self) -> list[Outlook]:
        """How long each search would take to count, quickest first, if probes can tell."""
        if self.has_rules or not can_probe(self.area, self.most_placements):
            return []
        is_solid = sum(side > 1 for side in self.board.size) > 2
        counts = {
            (piece.least, piece.most) for piece in self.instance.pieces if not piece.unlimited
        }
        on_bit_sets = "bitboard" if is_solid and counts == {(1, 1)} else "masks"
        can_be_broken = len(symmetries(self.instance)) if (1, 1) in counts else 1
        return outlooks(self.laid_out, self._placements, on_bit_sets, can_be_broken)

    @property
    def most_placements(self) -> int:
        """A bound on the number of placements."""
        pieces = self.instance.pieces
        return self.area * sum(len(piece.orientations(self.board.ndim)) for piece in pieces)

    @cached_property
    def frontier(self) -> int:
        """The frontier of the narrowest sweep."""
        cover = self._placements
        orders = along_axes(cover.cells) + along_diagonals(cover.cells)
        return min(int(frontier(cover, order).max(initial=0)) for order in orders)

    def sweeps_within(self, width: int) -> bool:
        """Say whether a sweep is worth writing, and has a frontier of at most so many cells."""
        return self.area < _SWEEPABLE_AREA and self.frontier <= width

    @cached_property
    def is_thin(self) -> bool:
        """Whether the board is mostly wires, along which unit propagation does the work."""
        return self._touching_pairs < _THIN * self.area

    @cached_property
    def looks_hole_free(self) -> bool:
        """Whether two bars lie on a board with more regions than holes, by Euler's formula."""
        if not self.is_two_bars:
            return False
        is_cell = self.board.grid > 0
        pairs_in_rows = is_cell[:, 1:] & is_cell[:, :-1]
        squares = np.count_nonzero(pairs_in_rows[1:] & pairs_in_rows[:-1])
        # Vertices - edges + faces = regions - holes, where cells are vertices and squares faces.
        return bool(self.area - self._touching_pairs + squares >= 1)

    @cached_property
    def _touching_pairs(self) -> int:
        is_cell = self.board.grid > 0
        views = (np.moveaxis(is_cell, axis, 0) for axis in range(self.board.ndim))
        return sum(int(np.count_nonzero(view[1:] & view[:-1])) for view in views)
