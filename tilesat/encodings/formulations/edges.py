"""A variable for each edge of the grid, which says that its two cells lie in one piece.

A placement joins the edges inside it and cuts those around it. Two connected placements that
overlap disagree on some edge, unless they have the same cells. So no clause need say "at most one"
for a cell. The manual builds this formulation as its example.
"""

from collections import defaultdict

from tilesat.cover.placements import Placements
from tilesat.encodings.cnf import Cnf
from tilesat.encodings.formulation import Formulation
from tilesat.model import Cell, Instance


class Edges(Formulation):
    """The formula grows with the pieces' outlines, and not with the number of overlaps."""

    name = "edges"
    summary = "a variable for each grid edge, joined or cut; for connected pieces"

    def why_not(self, instance: Instance) -> str | None:
        if instance.board.wrap or not all(piece.connected for piece in instance.pieces):
            return "it needs connected pieces, and a board that is not wrapped"
        return None

    def build(self, placements: Placements, cnf: Cnf) -> None:
        board = placements.instance.board
        joined: dict[frozenset[Cell], int] = defaultdict(cnf.new_variable)
        by_cells = defaultdict(list)
        for x, (_, cells) in placements.tiles.items():
            by_cells[cells].append(x)
            for cell in cells:
                for other in board.neighbours(cell):
                    edge = joined[frozenset([cell, other])]
                    if other not in cells:
                        cnf.add([-x, -edge])
                    elif cell < other:  # An inner edge is met from both of its cells.
                        cnf.add([-x, edge])
        for coinciding in by_cells.values():
            cnf.at_most_one(coinciding)
        for cell in board.cells:
            if cell not in board.optional:
                cnf.add(placements.covering(cell))


FORMULATION = Edges
