"""Run a program: one layer of states after another, on one thread or several."""

import math
from collections.abc import Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tilesat.algorithms.frontier.profile.kernel import BLOCK, dash, merge, prune
from tilesat.algorithms.frontier.profile.layer import Buffer, Layer
from tilesat.algorithms.frontier.profile.mirrors import BitMap, parted
from tilesat.algorithms.frontier.profile.passes import Passes, patterns_of
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import Transition, Veto
from tilesat.algorithms.frontier.profile.values import Values
from tilesat.cover.gaps import NONE
from tilesat.errors import BudgetSpent
from tilesat.runtime.run import Run

#: Layers from these sizes on repay looking for dead ends, and starting threads.
_PRUNE_FROM, _THREADS_FROM = 30_000, 200_000
#: After each look in a row that finds few, twice as many steps go without one, up to so many.
_LONGEST_REST = 16
#: A dash takes up to so many steps, with room for so many words in a layer.
_DASH_STEPS, _DASH_WORDS = 256, 1 << 18
_FIXED_LANES = 3

#: For each move of a step, the rows that it reads.
_Spans = list[tuple[int, int]]


class Sweep:
    """Runs a program for some values. It declines once it has seen more than ``budget`` states."""

    def __init__(
        self, program: Program, values: Values, run: Run, budget: float = math.inf
    ) -> None:
        self.program, self.values, self.run, self.budget = program, values, run, budget
        self.states = self.peak = self._recorded = self._dropped = self._rest = self._headroom = 0
        self._last_rest = 1
        self._passes, self._zero = Passes.of(program), (np.uint64(0),) * program.words
        self._arithmetic = values.factors, values.moduli, values.cheapest
        #: The buffer under the present layer, and two for each thread to merge back and forth.
        self._held = Buffer()
        self._buffers = [[Buffer(), Buffer()] for _ in range(run.jobs)]

    @property
    def origin(self) -> Layer:
        """The layer before the first step."""
        return Layer(np.zeros((1, self.program.words), np.uint64), self.values.start)

    def layers(self, layer: Layer, first: int, end: int) -> Iterator[Layer]:
        """Yield the layer after each of the steps ``first`` to ``end``, given the one before.

        Each is valid only until the next is asked for. The sweep stops at an empty layer.
        """
        self._headroom = 0
        for number in range(first, end):
            if layer.size:
                yield (layer := self._advance(layer, number))

    def strides(self, layer: Layer, number: int, end: int) -> Iterator[tuple[Layer, int]]:
        """Yield some of the layers up to step ``end``, and the last, each with the steps done."""
        self._headroom = 0
        while layer.size and number < end:
            reached = number
            if layer.size < _PRUNE_FROM and not self.program.steps[number].vetoes:
                layer, reached = self._dash(layer, number, end)
            if reached == number:
                layer, reached = self._advance(layer, number), number + 1
            yield layer, (number := reached)
        self._record()

    def folded(self, layer: Layer, mirror: BitMap) -> Layer:
        """Merge each state with its mirror image, which has as many ways to finish."""
        self._headroom = 0
        layer, (target, _) = self._widened(layer, 2), self._buffers[0]
        stay, moved = parted(layer, mirror, target.room(layer.size + 1, layer.widths))
        spans = np.array([(0, moved.size), (0, stay.size), (0, 0)], np.uint64)
        rules = np.zeros(9, np.uint64), np.full(3, NONE), *self._arithmetic
        room = target.room(layer.size + 1, layer.widths)
        arguments = self._zero, _lanes(layer), *moved, *stay, spans, *rules, *room, 0
        size = merge(*arguments)
        self._held, self._buffers[0][0] = target, self._held
        return room.head(size)

    def result(self, last: Layer) -> int | None:
        """Return the value in a sweep's last layer, or ``None`` if no packing exists."""
        self._record()
        return self.values.read(last.values[0]) if last.size else None

    def _record(self) -> None:
        self.run.record(states=self.states - self._recorded, peak_states=self.peak)
        self._recorded = self.states

    def _account(self, layer: Layer, number: int, states: int, peak: int) -> None:
        self.states, self.peak = self.states + states, max(self.peak, peak)
        if self.states > self._recorded + 100_000 or self.states > self.budget:
            self._record()
        if self.states > self.budget:
            raise BudgetSpent(
                f"its frontier of {self.program.width} bits holds over {self.peak:,} states"
            )
        if 2 * layer.nbytes > self.run.memory:
            raise MemoryError
        self.run.progress(f"sweeping, {layer.size:,} states", number / len(self.program.steps))

    def _dash(self, layer: Layer, first: int, end: int) -> tuple[Layer, int]:
        """Take many plain steps in one call: on small layers Python costs more than the merging."""
        steps, room = self.program.steps, max(layer.size, _DASH_WORDS // sum(layer.widths))
        end = min(first + _DASH_STEPS, end)
        end = next((number for number in range(first, end) if steps[number].vetoes), end)
        keys, values = (np.empty((3, room, width), np.uint64) for width in layer.widths)
        keys[0, : layer.size], values[0, : layer.size] = layer
        tables = *self._passes, *self._arithmetic[:2], np.empty((3, 2), np.uint64)
        reached, at, size, states, peak = dash(
            self._zero, _lanes(layer), keys, values, layer.size, first, end, _PRUNE_FROM, *tables
        )
        layer, self._headroom = Layer(keys[at, :size], values[at, :size]), 0
        self._account(layer, reached, states, peak)
        return layer, reached

    def _advance(self, layer: Layer, number: int) -> Layer:
        step = self.program.steps[number]
        if step.mirror:
            return self.folded(layer, step.mirror)
        layer = self._widened(layer, len(step.moves))
        vetoes, self._dropped, self._rest = step.vetoes, 0, self._rest - 1
        if looking := layer.size >= _PRUNE_FROM and step.item != NONE and self._rest < 0:
            vetoes = [*vetoes, *self.program.dead_ends(step.item)]
        own, *others = _shares(layer, step, self.run.jobs if layer.size >= _THREADS_FROM else 1)
        if not others:
            new = self._make(0, layer, number, own, vetoes)
        else:  # The threads end with the step, since a race may fork after the sweep.
            with ThreadPoolExecutor(self.run.jobs) as threads:
                helpers = [
                    threads.submit(self._make, job, layer, number, spans, vetoes)
                    for job, spans in enumerate(others, 1)
                ]
                new = self._make(0, layer, number, own, vetoes)
                for helper in helpers:
                    new = self._append(new, helper.result(), threads)
        if looking and 200 * self._dropped < layer.size:
            self._rest = self._last_rest = min(2 * self._last_rest, _LONGEST_REST)
        elif looking:
            self._last_rest = 1
        self._held, self._buffers[0][0] = self._buffers[0][0], self._held
        self._account(new, number, new.size, new.size)
        return new

    def _widened(self, layer: Layer, moves: int) -> Layer:
        """Add a limb if need be. A step multiplies the greatest count by its moves at most."""
        growth = (moves - 1).bit_length() * self.values.grows
        if self._headroom < growth:
            self._headroom = 64 - int(layer.values[:, -1].max()).bit_length()
        if self._headroom < growth:
            layer = Layer(layer.keys, np.pad(layer.values, ((0, 0), (0, 1))))
            self._headroom += 64
        self._headroom -= growth
        return layer

    def _make(
        self, job: int, layer: Layer, number: int, spans: _Spans, vetoes: Sequence[Veto]
    ) -> Layer:
        """Take a step on some spans. The result lies in the job's first buffer."""
        buffers, first = self._buffers[job], self._passes.first[number]
        new = self._merge(first, layer, layer, spans[:3], buffers[0])
        for later, at in enumerate(range(3, len(spans), 2), first + 1):
            buffers.reverse()
            new = self._merge(later, new, layer, [(0, new.size), *spans[at : at + 2]], buffers[0])
        if not vetoes and not self.values.cheapest:
            return new
        patterns, ends = patterns_of(vetoes, len(self._zero))
        cap, (hit, dead) = np.uint64(self.values.cap), np.zeros((2, BLOCK), np.uint8)
        kept = prune(self._zero, _lanes(new), new.keys, new.values, patterns, ends, cap, hit, dead)
        self._dropped += new.size - kept
        return new.head(kept)

    def _merge(self, index: int, own: Layer, layer: Layer, spans: _Spans, target: Buffer) -> Layer:
        """Make one pass, whose first move reads a layer of its ``own``."""
        cursors = np.array([*spans, (0, 0), (0, 0), (0, 0)][:3], np.uint64)
        rules = self._passes.moves[index], self._passes.options[index], *self._arithmetic
        filled, expected = 0, max((end - begin for begin, end in spans), default=0)
        while True:
            room = target.room(max(expected, filled + 1), layer.widths, keep=filled)
            arguments = self._zero, _lanes(layer), *own, *layer, cursors, *rules, *room, filled
            filled = merge(*arguments)
            if filled < room.size:
                return room.head(filled)

    def _append(self, own: Layer, part: Layer, threads: ThreadPoolExecutor) -> Layer:
        end = own.size + part.size
        room = self._buffers[0][0].room(end, own.widths, keep=own.size)
        copying = threads.submit(np.copyto, room.keys[own.size : end], part.keys)
        room.values[own.size : end] = part.values
        copying.result()
        return room.head(end)


def _lanes(layer: Layer) -> Sized:
    """Return the kernel's ``lanes``. Compiling for their number pays only on large layers."""
    lanes = layer.widths[1]
    fixed = lanes == 1 or (lanes <= _FIXED_LANES and layer.size >= _THREADS_FROM)
    return (0,) * lanes if fixed else np.empty(lanes)


def _shares(layer: Layer, step: Transition, jobs: int) -> list[_Spans]:
    """Give each thread one range of the new keys, as the old rows that lead into it."""
    if jobs == 1:
        return [[(0, layer.size)] * len(step.moves)]
    sample = [layer.key(row) for row in range(0, layer.size, layer.size // 127 + 1)]
    new = sorted(key + m.delta for m in step.moves for key in sample if key & m.test == m.want)
    pivots = [new[len(new) * job // jobs] if new else 0 for job in range(1, jobs)]
    cuts = [[0, *(layer.rank(pivot - m.delta) for pivot in pivots), layer.size] for m in step.moves]
    return [[(cut[job], cut[job + 1]) for cut in cuts] for job in range(jobs)]
