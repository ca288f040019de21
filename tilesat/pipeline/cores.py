"""A minimal *core*: cells that cannot all be covered, even if every other cell is optional.

Each cell in turn is made optional. If the rest still cannot be covered, the core shrinks to the
cells that the refutation used. Otherwise the cell is *critical*, as a packing shows, and small
changes to that packing show many more to be so (model rotation, Marques-Silva and Lynce, 2011).
"""

from dataclasses import replace

import numpy as np
from pysat.solvers import Cadical195

from tilesat.cover.exact_cover import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.model import OPTIONAL, REQUIRED, Board, Cell, Instance, Solve, Tiling, Untileable
from tilesat.model.arrays import as_lists, owners
from tilesat.pipeline.checking import checked, short_argument
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import ask

#: The conflicts of one incremental CaDiCaL before a short argument is sought, and before ``auto``.
_FEW, _MANY = 3_000, 100_000
#: With more placements on a cell, the sequential counter is smaller than the pairwise encoding.
_PAIRWISE = 24


def minimal_core(instance: Instance, refutation: Untileable, forced: Tiling, run: Run) -> set[Cell]:
    """Return a core of an instance that has no tiling. Each smaller one is sent as it is found."""
    board = instance.board
    core = _used(set(board.cells) - board.optional, refutation, forced)
    run.send("core", core)
    quiet = run.relaying(answered=None, begin=None, step=None, progress=None)
    oracle, critical = _Oracle(_near(instance, core), quiet), set[Cell]()
    if refutation.certificate is None or refutation.certificate["kind"] != "weights":
        core = oracle.tightened(core)
    while untried := core - critical:
        run.send("core", core)
        run.progress(f"a core of {len(core):,} cells", len(critical) / len(core))
        found = oracle.cover(core - {cell := min(untried)})
        if isinstance(found, Tiling):
            critical |= oracle.rotated(found, cell, core)
        else:
            core = found
    return core


def _used(core: set[Cell], refutation: Untileable, forced: Tiling) -> set[Cell]:
    """Return the cells that an argument needs to be required. Heavy cells may as well stay bare."""
    kind = (refutation.certificate or {}).get("kind")
    if kind not in ("weights", "hall", "area", "word"):
        return core
    whole = kind in ("area", "word")
    cells = {cell for cell, weight in refutation.obstruction.items() if whole or weight < 0}
    return core & cells.union(*(tile.cells for tile in forced))


def _requiring(instance: Instance, cells: set[Cell]) -> Instance:
    grid = np.where(instance.board.grid, OPTIONAL, 0).astype(np.uint8)
    grid[tuple(np.array(list(cells), int).reshape(-1, grid.ndim).T)] = REQUIRED
    return replace(instance, board=Board.from_grid(grid, instance.board.wrap))


def _near(instance: Instance, core: set[Cell]) -> Instance:
    """Drop the cells that no placement on the core reaches, unless pieces may be owed to them."""
    if instance.rules or any(piece.least for piece in instance.pieces):
        return instance
    cover = placements(_requiring(instance, core))
    option, kept = owners(cover.start), cover.required.copy()
    kept[cover.items[np.isin(option, option[cover.required[cover.items]])]] = True
    return replace(instance, board=instance.board.without(cover.cells[~kept]))


class _Oracle:
    """Says whether some cells can all be covered. Each has a *selector* that requires it."""

    def __init__(self, instance: Instance, run: Run) -> None:
        self.instance, self.run = instance, run
        self.placements: Placements = placements(_requiring(instance, set()))
        self.cells: list[Cell] = [*map(tuple, self.placements.cells.tolist())]
        self.items = as_lists(self.placements.start, self.placements.items)
        self.options = as_lists(*self.placements.by_item)
        dense = max(map(len, self.options), default=0) > _PAIRWISE
        cnf = Recipe(encoding="seqcounter" if dense else "pairwise").cnf(self.placements)
        self.first, self.cadical = cnf.n_variables + 1, Cadical195()
        self.selector = {cell: self.first + item for item, cell in enumerate(self.cells)}
        for selector, options in zip(self.selector.values(), self.options, strict=True):
            self.cadical.add_clause([-selector, *(option + 1 for option in options)])
        self.cadical.append_formula([[1], [-1]] if cnf.has_empty_clause else cnf.clauses())

    def tightened(self, core: set[Cell]) -> set[Cell]:
        """Return the part of a core that a quick refutation uses."""
        if isinstance(found := self._by_sat(core, _FEW), set):
            return found
        short = short_argument(replace(_requiring(self.instance, core), rules=()), self.run.memory)
        return _used(core, *short) if short else core

    def cover(self, cells: set[Cell]) -> Tiling | set[Cell]:
        """Return a packing that covers the cells, or some of them that none covers."""
        self.run.record(core_tests=1)
        relaxed = _requiring(self.instance, cells)
        found = self._by_sat(cells, _FEW)
        if found is None and (short := short_argument(replace(relaxed, rules=()), self.run.memory)):
            return _used(cells, *short)
        if found is None and (found := self._by_sat(cells, _MANY)) is None:
            answer = ask(registry.find("auto")(), relaxed, Solve(), self.run)
            found = answer if isinstance(answer, Tiling) else _used(cells, answer, Tiling())
        return checked(relaxed, found, Solve()) if isinstance(found, Tiling) else found

    def _by_sat(self, cells: set[Cell], conflicts: int) -> Tiling | set[Cell] | None:
        self.cadical.conf_budget(conflicts)
        found = self.cadical.solve_limited(sorted(map(self.selector.__getitem__, cells)))
        if found:
            n = self.placements.n_options
            return self.placements.tiling([x - 1 for x in self.cadical.get_model() if 0 < x <= n])
        if found is None:
            return None
        return {self.cells[x - self.first] for x in self.cadical.get_core() or ()}

    def rotated(self, packing: Tiling, bare: Cell, core: set[Cell]) -> set[Cell]:
        """Return critical cells, given a packing that covers all the core but one.

        Lay a piece on the bare cell, and lift those in its way. If that leaves just one cell of the
        core bare, that one is critical too.
        """
        if self.placements.multiplicities or self.placements.constraints:
            return {bare}
        under = np.full(len(self.cells), -1)
        for tile in packing:
            option = self.placements.variable(*tile) - 1
            under[self.items[option]] = option
        critical, stack = {bare}, [(self.selector[bare] - self.first, under)]
        while stack:
            gap, under = stack.pop()
            for option in self.options[gap]:
                laid = self.items[option]
                lifted = [i for old in set(under[laid].tolist()) - {-1} for i in self.items[old]]
                gaps = [i for i in lifted if i not in laid and self.cells[i] in core]
                if len(gaps) == 1 and (cell := self.cells[gaps[0]]) not in critical:
                    critical.add(cell)
                    stack.append((gaps[0], after := under.copy()))
                    after[lifted] = -1
                    after[laid] = option
        return critical
