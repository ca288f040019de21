"""Walk back through one sweep, thinned or not, from its last state to the options that led there.

Of the count that a state has, each edge into it has brought some *fraction*. A walk that goes back
by those fractions draws a solution, and the chance that it passes an edge is the *flow* there. If
nothing was thinned, the draw is uniform and the flows are the marginals. Otherwise both are right
on average, if each sweep is weighted by its count.

Only the layers at the starts of some *stretches* of steps are kept. The edges of a stretch are made
again on the way back, with the same random numbers.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.thinned.course import Course, log_count_in
from tilesat.algorithms.frontier.thinned.kernel import Edges, Layer, step_with_edges, sweep
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import NONE
from tilesat.errors import BudgetSpent
from tilesat.model.arrays import Array
from tilesat.runtime.run import Run

#: A width that no layer reaches.
_UNTHINNED = 2**40
#: The bytes that an edge takes while its stretch is walked.
_BYTES_AN_EDGE = 24

#: Told the number of steps done, and the size of the layer. It may end the sweep by an exception.
Watcher = Callable[[int, int], None]


class _StepBack(NamedTuple):
    """The edges into the states that a step has kept, and the size of the layer before it."""

    edges: Edges
    fraction: Array
    n_parents: int


class History:
    """A finished sweep, which has taken ``states`` in all and at most ``peak`` in one layer."""

    def __init__(
        self, course: Course, width: int, seed: Sequence[int], watcher: Watcher | None = None
    ) -> None:
        self._course = course
        self._width = width
        self._offsets = course.offsets(seed)
        self.states = self.peak = 0
        #: The steps of each stretch, and the layer before it.
        self._stretches: list[tuple[range, Layer]] = []
        layer = course.origin
        length = _stretch_length(course)
        for first in range(0, course.n_steps, length):
            stretch = range(first, min(first + length, course.n_steps))
            self._stretches.append((stretch, layer))
            if watcher is None:
                layer = self._swept(layer, stretch.start, stretch.stop)
                continue
            for step in stretch:
                layer = self._swept(layer, step, step + 1)
                watcher(step + 1, len(layer.keys))
        self.log_count = log_count_in(layer)

    @property
    def has_solution(self) -> bool:
        """Whether any state has lived to the end, as the walks back need."""
        return self.log_count > -math.inf

    def _swept(self, layer: Layer, first: int, end: int) -> Layer:
        zero, steps = self._course.zero, self._course.steps
        layer, states, peak = sweep(zero, steps, layer, first, end, self._width, self._offsets)
        self.states += states
        self.peak = max(self.peak, peak)
        return layer

    def shares(self) -> Array:
        """Return the flow through each option."""
        through_move = np.zeros(len(self._course.move_option))
        flow: Array = np.ones(1)
        for edges, fraction, n_parents in self._steps_back():
            through_edge = flow[edges.child] * fraction
            np.add.at(through_move, edges.move, through_edge)
            flow = np.bincount(edges.parent, through_edge, n_parents)
        lays = self._course.move_option != NONE
        options = self._course.move_option[lays]
        return np.bincount(options, through_move[lays], self._course.n_options)

    def backbone(self) -> tuple[Array, Array]:
        """Return whether each option is in every solution, and whether it is in any."""
        in_every = np.zeros(self._course.n_options, bool)
        in_any = np.zeros(self._course.n_options, bool)
        leads_to_the_end = np.ones(1, bool)
        for edges, _, n_parents in self._steps_back():
            is_used = leads_to_the_end[edges.child]
            options = np.unique(self._course.move_option[edges.move[is_used]])
            laid = options[options != NONE]
            in_any[laid] = True
            in_every[laid] = len(options) == 1
            leads_to_the_end = np.zeros(n_parents, bool)
            leads_to_the_end[edges.parent[is_used]] = True
        return in_every, in_any

    def draw(self, random: np.random.Generator) -> Array:
        """Return the options of one solution."""
        moves = []
        row = 0
        for edges, fraction, _ in self._steps_back():
            arriving = np.flatnonzero(edges.child == row)
            running_sums = np.cumsum(fraction[arriving])
            edge = arriving[np.searchsorted(running_sums, random.random() * running_sums[-1])]
            moves.append(edges.move[edge])
            row = edges.parent[edge]
        options: Array = self._course.move_option[np.array(moves, np.int64)]
        return options.compress(options != NONE)

    def _steps_back(self) -> Iterator[_StepBack]:
        zero, steps = self._course.zero, self._course.steps
        for stretch, layer in reversed(self._stretches):
            made_again = []
            for step in stretch:
                n_parents = len(layer.keys)
                layer, edges, fraction = step_with_edges(
                    zero, steps, layer, step, self._width, self._offsets[step]
                )
                made_again.append(_StepBack(edges, fraction, n_parents))
            yield from reversed(made_again)


def whole_history(cover: ExactCover, run: Run, budget: float) -> History:
    """Return the history of a sweep that thins nothing. Decline after ``budget`` states."""
    with run.encoding():
        course = Course.unguided(cover)
    widest = run.memory / bytes_a_state(course)
    states = 0

    def watch(steps_done: int, size: int) -> None:
        nonlocal states
        states += size
        run.progress(f"{size:,} states", steps_done / course.n_steps)
        if states > budget:
            raise BudgetSpent(f"its sweep takes over {budget:,.0f} states")
        if size > widest:
            raise MemoryError

    history = History(course, _UNTHINNED, seed=[0], watcher=watch)
    run.record(states=history.states, peak_states=history.peak)
    return history


def _stretch_length(course: Course) -> int:
    return math.isqrt(course.n_steps) + 1


def bytes_a_state(course: Course) -> int:
    """Return about how much memory a history takes, for each state of its widest layer."""
    kept_layer = 2 * (12 + 8 * course.words)  # Its arrays are slices of longer ones.
    return course.bytes_a_state + _stretch_length(course) * (kept_layer + 2 * _BYTES_AN_EDGE)
