"""A minimal *core*: cells that cannot all be covered, even if every other cell is optional.

Each cell in turn is made optional. If the rest still cannot be covered, the core shrinks to the
cells that the refutation used. Otherwise the cell is *critical*, as a packing shows, and small
changes to that packing show many more to be so (model rotation, Marques-Silva and Lynce, 2011).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pysat.solvers import Cadical195

from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.model import OPTIONAL, REQUIRED, Board, Cell, Instance, Solve, Tiling, Untileable
from tilesat.model.arrays import as_lists, owners
from tilesat.pipeline.checked import checked
from tilesat.pipeline.refuting import short_argument
from tilesat.runtime.events import Credited, Progressed, StepBegan, StepEnded
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import ask

#: The conflicts of one incremental CaDiCaL before a short argument is sought.
_FEW_CONFLICTS = 3_000
#: Its conflicts before ``auto`` is asked instead.
_MANY_CONFLICTS = 100_000
#: With more placements on a cell, the sequential counter is smaller than the pairwise encoding.
_PAIRWISE = 24
_NO_OPTION = -1


def shrinking_cores(
    instance: Instance, refutation: Untileable, forced: Tiling, run: Run
) -> Iterator[set[Cell]]:
    """Yield smaller and smaller cores of an instance that has no tiling. The last is minimal."""
    required = set(instance.board.cells) - instance.board.optional
    core = _used(required, refutation, forced)
    yield core
    quiet = run.without(Credited, StepBegan, StepEnded, Progressed)
    oracle = _Oracle(_near(instance, core), quiet)
    if _kind_of(refutation) != "weights":
        core = oracle.tightened(core)
        yield core
    critical: set[Cell] = set()
    while untried := core - critical:
        run.progress(f"a core of {len(core):,} cells", len(critical) / len(core))
        cell = min(untried)
        found = oracle.cover(core - {cell})
        if isinstance(found, Tiling):
            critical |= oracle.rotated(found, cell, core)
        else:
            core = found
            yield core


def _kind_of(refutation: Untileable) -> str | None:
    return refutation.certificate["kind"] if refutation.certificate else None


def _used(core: set[Cell], refutation: Untileable, forced: Tiling) -> set[Cell]:
    """Return the cells of a core that an argument needs to be required."""
    kind = _kind_of(refutation)
    if kind in ("area", "word"):
        needed = set(refutation.obstruction)
    elif kind in ("weights", "hall"):  # A cell of positive weight may as well stay uncovered.
        needed = {cell for cell, weight in refutation.obstruction.items() if weight < 0}
    else:
        return core
    return core & needed.union(*(tile.cells for tile in forced))


def _requiring(instance: Instance, cells: set[Cell]) -> Instance:
    grid = np.where(instance.board.grid, OPTIONAL, 0).astype(np.uint8)
    grid[tuple(np.array(list(cells), int).reshape(-1, grid.ndim).T)] = REQUIRED
    return replace(instance, board=Board.from_grid(grid, instance.board.wrap))


def _near(instance: Instance, core: set[Cell]) -> Instance:
    """Drop the cells that no placement on the core reaches, unless pieces may be owed to them."""
    if instance.rules or any(piece.least for piece in instance.pieces):
        return instance
    cover = placements(_requiring(instance, core))
    option_of_entry = owners(cover.start)
    options_on_core = option_of_entry[cover.required[cover.items]]
    is_reached = cover.required.copy()
    is_reached[cover.items[np.isin(option_of_entry, options_on_core)]] = True
    return replace(instance, board=instance.board.without(cover.cells[~is_reached]))


class _Oracle:
    """Says whether some cells can all be covered. Each has a *selector* that requires it."""

    def __init__(self, instance: Instance, run: Run) -> None:
        self.instance = instance
        self.run = run
        self.placements: Placements = placements(_requiring(instance, set()))
        self.cells: list[Cell] = [*map(tuple, self.placements.cells.tolist())]
        self.items = as_lists(self.placements.start, self.placements.items)
        self.options = as_lists(*self.placements.by_item)
        dense = max(map(len, self.options), default=0) > _PAIRWISE
        cnf = Recipe(encoding="seqcounter" if dense else "pairwise").cnf(self.placements)
        self.cadical = Cadical195()
        self.first_selector = cnf.n_variables + 1
        self.selector = {cell: self.first_selector + item for item, cell in enumerate(self.cells)}
        for selector, options in zip(self.selector.values(), self.options, strict=True):
            self.cadical.add_clause([-selector, *(option + 1 for option in options)])
        self.cadical.append_formula([[1], [-1]] if cnf.has_empty_clause else cnf.clauses())

    def tightened(self, core: set[Cell]) -> set[Cell]:
        """Return the part of a core that a quick refutation uses."""
        found = self._by_sat(core, _FEW_CONFLICTS)
        if isinstance(found, set):
            return found
        smaller = self._by_short_argument(core)
        return core if smaller is None else smaller

    def cover(self, cells: set[Cell]) -> Tiling | set[Cell]:
        """Return a packing that covers the cells, or some of them that none covers."""
        self.run.record(core_tests=1)
        relaxed = _requiring(self.instance, cells)
        found = self._by_sat(cells, _FEW_CONFLICTS)
        if found is None:
            found = self._by_short_argument(cells)
        if found is None:
            found = self._by_sat(cells, _MANY_CONFLICTS)
        if found is None:
            answer = ask(registry.find("auto")(), relaxed, Solve(), self.run)
            found = answer if isinstance(answer, Tiling) else _used(cells, answer, Tiling())
        return checked(relaxed, found, Solve()) if isinstance(found, Tiling) else found

    def _by_short_argument(self, cells: set[Cell]) -> set[Cell] | None:
        without_rules = replace(_requiring(self.instance, cells), rules=())
        short = short_argument(without_rules, self.run.memory)
        return _used(cells, *short) if short else None

    def _by_sat(self, cells: set[Cell], conflicts: int) -> Tiling | set[Cell] | None:
        self.cadical.conf_budget(conflicts)
        found = self.cadical.solve_limited(sorted(map(self.selector.__getitem__, cells)))
        if found:
            return self.placements.tiling(self.placements.options_in(self.cadical.get_model()))
        if found is None:
            return None
        return {self.cells[x - self.first_selector] for x in self.cadical.get_core() or ()}

    def rotated(self, packing: Tiling, uncovered: Cell, core: set[Cell]) -> set[Cell]:
        """Return critical cells, given a packing that covers all the core but one.

        Lay a piece on that cell, and lift those in its way. If that leaves just one cell of the
        core uncovered, that one is critical too.
        """
        critical = {uncovered}
        if self.placements.multiplicities or self.placements.constraints:
            return critical
        option_on = np.full(len(self.cells), _NO_OPTION)
        for tile in packing:
            option = self.placements.variable(*tile) - 1
            option_on[self.items[option]] = option
        stack = [(self.selector[uncovered] - self.first_selector, option_on)]
        while stack:
            gap, option_on = stack.pop()
            for option in self.options[gap]:
                laid = self.items[option]
                in_the_way = set(option_on[laid].tolist()) - {_NO_OPTION}
                lifted = [item for other in in_the_way for item in self.items[other]]
                gaps = [item for item in lifted if item not in laid and self.cells[item] in core]
                if len(gaps) != 1 or self.cells[gaps[0]] in critical:
                    continue
                critical.add(self.cells[gaps[0]])
                after = option_on.copy()
                after[lifted] = _NO_OPTION
                after[laid] = option
                stack.append((gaps[0], after))
        return critical
