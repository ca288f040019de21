"""A minimal *core*: cells that cannot all be covered, even if every other cell is optional.

This is the deletion-based search for a minimal unsatisfiable subset. Each cell in turn is made
optional. If the rest still cannot be covered, the core shrinks to the cells that the refutation
used. Otherwise a packing covers the rest, and the cell is *critical*: the core cannot do without
it. Small changes to that packing show many more cells to be critical (model rotation,
Marques-Silva and Lynce, 2011).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pysat.solvers import Cadical195

from tilesat.algorithms.interrupts import interruptible
from tilesat.cover.placements import Placements
from tilesat.cover.placing import placements
from tilesat.encodings.recipe import Recipe
from tilesat.model import OPTIONAL, REQUIRED, Board, Cell, Instance, Solve, Tiling, Untileable
from tilesat.model.arrays import as_lists, owners
from tilesat.pipeline.checked import checked
from tilesat.presolve.short_argument import short_argument
from tilesat.runtime.events import Credited, Progressed, StepBegan, StepEnded
from tilesat.runtime.run import Run
from tilesat.solvers import registry
from tilesat.solvers.contract import ask

#: CaDiCaL's budget of conflicts for a first try, after which a `short_argument` is sought.
_FEW_CONFLICTS = 3_000
#: Its budget for a second try, after which ``auto`` is asked instead.
_MANY_CONFLICTS = 100_000
#: With more placements on a cell, the sequential counter is smaller than the pairwise encoding.
_PAIRWISE = 24
#: Stands for the option on a cell that is uncovered.
_NO_OPTION = -1


def shrinking_cores(
    instance: Instance, refutation: Untileable, forced: Tiling, run: Run
) -> Iterator[set[Cell]]:
    """Yield smaller and smaller cores of an instance that has no tiling. The last is minimal.

    The ``refutation`` is about what is left once the ``forced`` tiles are down.
    """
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
    """Return the cells of a core that must stay required for a refutation to hold.

    The cells of the ``forced`` tiles stay, since those tiles are forced only by required cells.
    """
    kind = _kind_of(refutation)
    if kind in ("area", "word"):
        needed = set(refutation.obstruction)
    elif kind in ("weights", "hall"):
        # The argument is that the cells weigh too little, and an optional cell counts as its weight
        # or 0, whichever is greater. So only a cell of negative weight need be required.
        needed = {cell for cell, weight in refutation.obstruction.items() if weight < 0}
    else:
        return core
    return core & needed.union(*(tile.cells for tile in forced))


def _requiring(instance: Instance, cells: set[Cell]) -> Instance:
    """Return the instance with just these cells required, and all its other cells optional."""
    grid = np.where(instance.board.grid, OPTIONAL, 0).astype(np.uint8)
    grid[tuple(np.array(list(cells), int).reshape(-1, grid.ndim).T)] = REQUIRED
    return replace(instance, board=Board.from_grid(grid, instance.board.wrap))


def _near(instance: Instance, core: set[Cell]) -> Instance:
    """Return the instance without the cells that no placement on the core reaches.

    No cell is dropped if a rule or a piece's least count may call for tiles away from the core.
    """
    if instance.rules or any(piece.least for piece in instance.pieces):
        return instance
    cover = placements(_requiring(instance, core))
    # `cover.items` lists the items of all options end to end. An *entry* is one place in that list.
    option_of_entry = owners(cover.start)
    options_on_core = option_of_entry[cover.required[cover.items]]
    is_reached = cover.required.copy()
    is_reached[cover.items[np.isin(option_of_entry, options_on_core)]] = True
    return replace(instance, board=instance.board.without(cover.cells[~is_reached]))


class _Oracle:
    """Says whether some cells can all be covered, mostly by one incremental SAT solver.

    In the formula every cell is optional, and has a *selector*: a variable that, when assumed true,
    requires the cell. A cell's item is its index in ``cells``, and an option's variable is its
    index plus one.
    """

    def __init__(self, instance: Instance, run: Run) -> None:
        self.instance = instance
        self.run = run
        self.placements: Placements = placements(_requiring(instance, set()))
        self.cells: list[Cell] = [*map(tuple, self.placements.cells.tolist())]
        #: The items of each option.
        self.items = as_lists(self.placements.start, self.placements.items)
        #: The options on each item.
        self.options = as_lists(*self.placements.by_item)
        dense = max(map(len, self.options), default=0) > _PAIRWISE
        cnf = Recipe(encoding="seqcounter" if dense else "pairwise").cnf(self.placements)
        self.cadical = Cadical195()
        self.first_selector = cnf.n_variables + 1
        self.selector = {cell: self.first_selector + item for item, cell in enumerate(self.cells)}
        for selector, options in zip(self.selector.values(), self.options, strict=True):
            self.cadical.add_clause([-selector, *(option + 1 for option in options)])
        # Two contradictory unit clauses stand for an empty clause.
        self.cadical.append_formula([[1], [-1]] if cnf.has_empty_clause else cnf.clauses())

    def tightened(self, core: set[Cell]) -> set[Cell]:
        """Return the part of a core that a quick refutation uses."""
        found = self._by_sat(core, _FEW_CONFLICTS)
        if isinstance(found, set):
            return found
        smaller = self._by_short_argument(core)
        return core if smaller is None else smaller

    def cover(self, cells: set[Cell]) -> Tiling | set[Cell]:
        """Return a packing that covers the cells, or else a subset that no packing covers."""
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
        """Like `cover`, but return ``None`` if the budget of conflicts runs out."""
        self.cadical.conf_budget(conflicts)
        with interruptible(self.cadical):
            found = self.cadical.solve_limited(sorted(map(self.selector.__getitem__, cells)))
        if found:
            return self.placements.tiling(self.placements.options_in(self.cadical.get_model()))
        if found is None:
            return None
        return {self.cells[x - self.first_selector] for x in self.cadical.get_core() or ()}

    def rotated(self, packing: Tiling, uncovered: Cell, core: set[Cell]) -> set[Cell]:
        """Return critical cells, given a packing that covers all the core but ``uncovered``.

        Lay a piece on that cell, and lift the pieces in its way. If that leaves just one cell of
        the core uncovered, that cell is critical too, and the search goes on from the new packing.
        """
        critical = {uncovered}
        # Laying and lifting pieces could break a piece's count or a rule.
        if self.placements.multiplicities or self.placements.constraints:
            return critical
        option_on = np.full(len(self.cells), _NO_OPTION)  # A packing, as the option on each item.
        for tile in packing:
            option = self.placements.variable(*tile) - 1
            option_on[self.items[option]] = option
        uncovered_item = self.selector[uncovered] - self.first_selector
        stack = [(uncovered_item, option_on)]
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
