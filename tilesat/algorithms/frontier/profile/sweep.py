"""Run a program: one layer of states after another, on one thread or several.

A *layer* is all the states between two steps, with their values. A *look* for dead ends drops the
states that `Program.dead_ends` vetoes, which saves time but changes no result.
"""

import itertools
import math
from collections.abc import Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tilesat.algorithms.frontier.keys import zero_key
from tilesat.algorithms.frontier.profile.kernel import BLOCK, dash, merge, prune
from tilesat.algorithms.frontier.profile.layer import Buffer, Layer
from tilesat.algorithms.frontier.profile.mirrors import BitMap, parted
from tilesat.algorithms.frontier.profile.passes import Passes, patterns_of
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.steps import Transition, Veto
from tilesat.algorithms.frontier.profile.values import Values
from tilesat.cover.gaps import NONE
from tilesat.errors import BudgetSpent
from tilesat.model.arrays import Array
from tilesat.runtime.run import Run

#: Layers from this size on repay looking for dead ends.
_PRUNE_FROM = 30_000
#: Layers from this size on repay starting threads.
_THREADS_FROM = 200_000
#: A look for dead ends was wasted if it drops less than one state in so many.
_FEW_DEAD_ENDS = 200
#: After each wasted look in a row, twice as many steps go without one, up to so many.
_LONGEST_REST = 16
#: A *dash*, which is many steps in one call of a kernel, takes up to so many.
_DASH_STEPS = 256
#: It has room for so many words in a layer.
_DASH_WORDS = 1 << 18
#: The kernels are compiled for the number of words in a key, up to this one.
_LONGEST_FIXED_KEY = 3
#: On large layers they are compiled for the number of words in a plain count, up to this one.
_MOST_FIXED_LANES = 3
#: The number of states is recorded each time that it has grown by so many.
_RECORD_EVERY = 100_000
#: About so many keys are sampled to share a step out among threads.
_SAMPLE_SIZE = 127

#: For each move of a step, the rows that it reads.
_Spans = list[tuple[int, int]]


class _Backoff:
    """Says at which steps to look for dead ends: ever more rarely, while looks find few."""

    def __init__(self) -> None:
        self._steps_to_rest = 0
        self._last_rest = 1

    def next_step(self) -> bool:
        """Count a step, and say whether it may have a look."""
        self._steps_to_rest -= 1
        return self._steps_to_rest < 0

    def note_look(self, states: int, dropped: int) -> None:
        """Learn from a look at so many states."""
        if _FEW_DEAD_ENDS * dropped < states:
            self._last_rest = min(2 * self._last_rest, _LONGEST_REST)
            self._steps_to_rest = self._last_rest
        else:
            self._last_rest = 1


class Sweep:
    """Runs a program for some values. It declines once it has seen more than ``budget`` states."""

    looks_for_dead_ends = True

    def __init__(
        self, program: Program, values: Values, run: Run, budget: float = math.inf
    ) -> None:
        self.program = program
        self.values = values
        self.run = run
        self.budget = budget
        #: The states in all layers so far.
        self.states = 0
        #: The states in the largest layer so far.
        self.peak = 0
        self._recorded_states = 0
        #: The states that the present step has pruned.
        self._dropped = 0
        #: So many top bits of every value are known to be clear.
        self._headroom = 0
        self._backoff = _Backoff()
        self._passes = Passes.of(program)
        #: The key 0, from which the kernels learn how many words a key has.
        self._zero = zero_key(program.words, _LONGEST_FIXED_KEY)
        #: The buffer under the present layer.
        self._held = Buffer()
        #: Two buffers for each thread, to merge back and forth.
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
            if layer.size == 0:
                return
            layer = self._advance(layer, number)
            yield layer

    def strides(self, layer: Layer, number: int, end: int) -> Iterator[tuple[Layer, int]]:
        """Like `layers`, but quicker, since it skips the layers within a dash.

        It starts at step ``number``. Each layer comes with the number of steps done, and the last
        layer is never skipped.
        """
        self._headroom = 0
        while layer.size and number < end:
            reached = number
            if layer.size < _PRUNE_FROM and not self.program.steps[number].vetoes:
                layer, reached = self._dash(layer, number, end)
            if reached == number:  # There was no dash, or it could not take even one step.
                layer = self._advance(layer, number)
                reached += 1
            number = reached
            yield layer, number
        self._record()

    def folded(self, layer: Layer, mirror: BitMap) -> Layer:
        """Merge each state with its mirror image, which has as many ways to finish."""
        self._headroom = 0
        layer = self._widened(layer, n_moves=2)
        # The room serves first to sort in, and then for the result.
        room = self._buffers[0][0].room(layer.size + 1, layer.widths)
        staying, moved = parted(layer, mirror, scratch=room)
        spans = np.array([(0, moved.size), (0, staying.size), (0, 0)], np.uint64)
        keeping_moves = np.zeros(9, np.uint64)  # Three times `KEEP`, for keys of one word.
        no_options = np.full(3, NONE)
        lanes, moduli, cheapest = self._arithmetic(layer)
        size = merge(
            self._zero,
            lanes,
            moved.keys,
            moved.values,
            staying.keys,
            staying.values,
            spans,
            keeping_moves,
            no_options,
            self.values.factors,
            moduli,
            cheapest,
            room.keys,
            room.values,
            0,
            self._heads(),
        )
        self._hold_new_layer()
        return room.head(size)

    def result(self, last: Layer) -> int | None:
        """Return the value in a sweep's last layer, or ``None`` if no packing exists."""
        self._record()
        return self.values.read(last.values[0]) if last.size else None

    def _record(self) -> None:
        self.run.record(states=self.states - self._recorded_states, peak_states=self.peak)
        self._recorded_states = self.states

    def _account(self, layer: Layer, number: int, states: int, peak: int) -> None:
        """Count the states on the way to a layer, report them, and keep to the limits."""
        self.states += states
        self.peak = max(self.peak, peak)
        over_budget = self.states > self.budget
        if over_budget or self.states > self._recorded_states + _RECORD_EVERY:
            self._record()
        if over_budget:
            raise BudgetSpent(
                f"its frontier of {self.program.width} bits holds over {self.peak:,} states"
            )
        if 2 * layer.nbytes > self.run.memory:
            raise MemoryError
        self.run.progress(f"sweeping, {layer.size:,} states", number / len(self.program.steps))

    def _hold_new_layer(self) -> None:
        """Keep the buffer that a step has filled, and let the old layer's take its place."""
        self._held, self._buffers[0][0] = self._buffers[0][0], self._held

    def _dash(self, layer: Layer, first: int, end: int) -> tuple[Layer, int]:
        """Take many plain steps in one call: on small layers Python costs more than the merging.

        Return the last layer, and the step reached.
        """
        end = self._first_with_vetoes(first, min(first + _DASH_STEPS, end))
        rows = max(layer.size, _DASH_WORDS // sum(layer.widths))
        keys, values = (np.empty((3, rows, width), np.uint64) for width in layer.widths)
        keys[0, : layer.size] = layer.keys
        values[0, : layer.size] = layer.values
        spans = np.empty((3, 2), np.uint64)
        lanes, moduli, cheapest = self._arithmetic(layer)
        reached, held, size, states, peak = dash(
            self._zero,
            lanes,
            keys,
            values,
            layer.size,
            first,
            end,
            _PRUNE_FROM,
            self._passes.first,
            self._passes.used,
            self._passes.moves,
            self._passes.options,
            self.values.factors,
            moduli,
            cheapest,
            spans,
            self._heads(),
        )
        layer = Layer(keys[held, :size], values[held, :size])
        self._headroom = 0
        self._account(layer, reached, states, peak)
        return layer, reached

    def _first_with_vetoes(self, first: int, end: int) -> int:
        """Return the first step in a range that has vetoes, or else the range's end."""
        for number in range(first, end):
            if self.program.steps[number].vetoes:
                return number
        return end

    def _advance(self, layer: Layer, number: int) -> Layer:
        """Take one step."""
        step = self.program.steps[number]
        if step.mirror:
            return self.folded(layer, step.mirror)
        layer = self._widened(layer, len(step.moves))
        may_look = self.looks_for_dead_ends and self._backoff.next_step()
        looking = may_look and layer.size >= _PRUNE_FROM and step.item != NONE
        vetoes = list(step.vetoes)
        if looking:
            vetoes += self.program.dead_ends(step.item)
        self._dropped = 0
        if self.run.jobs > 1 and layer.size >= _THREADS_FROM:
            new = self._make_in_threads(layer, number, vetoes)
        else:
            all_rows = [(0, layer.size)] * len(step.moves)
            new = self._make(0, layer, number, all_rows, vetoes)
        if looking:
            self._backoff.note_look(layer.size, self._dropped)
        self._hold_new_layer()
        self._account(new, number, states=new.size, peak=new.size)
        return new

    def _widened(self, layer: Layer, n_moves: int) -> Layer:
        """Add a 64-bit limb to every count, if a step of ``n_moves`` moves could overflow.

        A new count is a sum of at most ``n_moves`` old counts. The counts themselves are looked at
        only when the known headroom has run out.
        """
        if not self.values.grows:
            return layer
        growth = (n_moves - 1).bit_length()
        if self._headroom < growth:
            self._headroom = 64 - int(layer.values[:, -1].max()).bit_length()
        if self._headroom < growth:
            layer = Layer(layer.keys, np.pad(layer.values, ((0, 0), (0, 1))))
            self._headroom += 64
        self._headroom -= growth
        return layer

    def _make_in_threads(self, layer: Layer, number: int, vetoes: Sequence[Veto]) -> Layer:
        """Take a step on all threads. They end with the step, since a race may fork later."""
        own_share, *other_shares = _shares(layer, self.program.steps[number], self.run.jobs)
        with ThreadPoolExecutor(self.run.jobs) as threads:
            parts = [
                threads.submit(self._make, job, layer, number, spans, vetoes)
                for job, spans in enumerate(other_shares, 1)
            ]
            new = self._make(0, layer, number, own_share, vetoes)
            for part in parts:
                new = self._append(new, part.result(), threads)
        return new

    def _make(
        self, job: int, layer: Layer, number: int, spans: _Spans, vetoes: Sequence[Veto]
    ) -> Layer:
        """Take a step on some spans. The result lies in the job's first buffer."""
        buffers = self._buffers[job]
        pass_number = self._passes.first[number]
        new = self._merge(pass_number, layer, layer, spans[:3], buffers[0])
        for at in range(3, len(spans), 2):
            pass_number += 1
            # Each further pass merges two more moves into the last result, in the other buffer.
            buffers.reverse()
            pass_spans = [(0, new.size), *spans[at : at + 2]]
            new = self._merge(pass_number, new, layer, pass_spans, buffers[0])
        if vetoes or self.values.cheapest:
            return self._pruned(new, vetoes)
        return new

    def _pruned(self, layer: Layer, vetoes: Sequence[Veto]) -> Layer:
        """Drop, in place, the states that are vetoed or cost too much."""
        patterns, ends = patterns_of(vetoes, self.program.words)
        cap = np.uint64(self.values.cap)
        hit, dead = np.zeros((2, BLOCK), np.uint8)
        kept = prune(self._zero, layer.keys, layer.values, patterns, ends, cap, hit, dead)
        self._dropped += layer.size - kept
        return layer.head(kept)

    def _merge(
        self, pass_number: int, carried: Layer, layer: Layer, spans: _Spans, target: Buffer
    ) -> Layer:
        """Make one pass. Its first move reads ``carried``, and the others ``layer``."""
        unused_spans = [(0, 0)] * (3 - len(spans))
        cursors = np.array(spans + unused_spans, np.uint64)
        expected = max((end - begin for begin, end in spans), default=0)
        lanes, moduli, cheapest = self._arithmetic(layer)
        heads = self._heads()
        filled = 0
        while True:  # The kernel stops when the room is full, and goes on from the cursors.
            room = target.room(max(expected, filled + 1), layer.widths, keep=filled)
            filled = merge(
                self._zero,
                lanes,
                carried.keys,
                carried.values,
                layer.keys,
                layer.values,
                cursors,
                self._passes.moves[pass_number],
                self._passes.options[pass_number],
                self.values.factors,
                moduli,
                cheapest,
                room.keys,
                room.values,
                filled,
                heads,
            )
            if filled < room.size:
                return room.head(filled)

    def _append(self, head: Layer, part: Layer, threads: ThreadPoolExecutor) -> Layer:
        """Copy another thread's part after the first thread's, keys and values at once."""
        end = head.size + part.size
        room = self._buffers[0][0].room(end, head.widths, keep=head.size)
        copying = threads.submit(np.copyto, room.keys[head.size : end], part.keys)
        room.values[head.size : end] = part.values
        copying.result()
        return room.head(end)

    def _heads(self) -> Array:
        return np.empty((3, self.program.words), np.uint64)

    def _arithmetic(self, layer: Layer) -> tuple[Sized, Array | None, bool | None]:
        """Return the kernels' ``lanes``, ``moduli`` and ``cheapest``.

        The commonest counts have kernels of their own, and one general kernel serves the rest.
        """
        words, lanes = layer.widths
        moduli, cheapest = self.values.moduli, self.values.cheapest
        is_plain_count = moduli is None and not cheapest
        worth_compiling = lanes == 1 or (lanes <= _MOST_FIXED_LANES and layer.size >= _THREADS_FROM)
        if words == 1 and is_plain_count and worth_compiling:
            return (0,) * lanes, None, None
        return np.empty(lanes), np.empty(0, np.uint64) if moduli is None else moduli, cheapest


def _shares(layer: Layer, step: Transition, jobs: int) -> list[_Spans]:
    """Give each thread one range of the new keys, as the old rows that lead into it."""
    pivots = _pivots(layer, step, jobs)
    shares: list[_Spans] = [[] for _ in range(jobs)]
    for move in step.moves:
        # A move keeps the order, so the keys below pivot - delta lead to those below the pivot.
        cuts = [layer.rank(pivot - move.delta) for pivot in pivots]
        for share, span in zip(shares, itertools.pairwise([0, *cuts, layer.size]), strict=True):
            share.append(span)
    return shares


def _pivots(layer: Layer, step: Transition, jobs: int) -> list[int]:
    """Return keys that cut the next layer into about equal parts, as judged by a sample."""
    spacing = layer.size // _SAMPLE_SIZE + 1
    sample = [layer.key(row) for row in range(0, layer.size, spacing)]
    new_keys = []
    for move in step.moves:
        new_keys += [key + move.delta for key in sample if key & move.test == move.want]
    if not new_keys:
        return [0] * (jobs - 1)
    new_keys.sort()
    return [new_keys[len(new_keys) * job // jobs] for job in range(1, jobs)]
