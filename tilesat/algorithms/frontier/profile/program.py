"""Turn an exact cover into the steps of a sweep, as operations on bits.

A state says which cells ahead of the sweep are covered already, and how much of each multiplicity
is used. A cell owns a bit only from the first placement that can reach it until the sweep passes
it, so a key is as wide as the frontier, whatever the board's shape and the order of its cells. For
maximal packings a cell left empty keeps a second bit, until no placement over it remains to be
ruled out.

Every sweep starts from the state 0 and ends in it, except that a count by the copies of a piece
ends with the number of copies, and that a sweep of only some options ends with a bit for each cell
that it shares with the others.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence, Set
from typing import NamedTuple

from tilesat.algorithms.frontier.profile.steps import Bits, Move, Transition, Veto
from tilesat.algorithms.frontier.profile.watch import Watch
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import NONE, strict
from tilesat.errors import Declined
from tilesat.model.arrays import as_lists


class _Counter(NamedTuple):
    unit: int
    mask: int
    least: int
    most: int
    #: For maximal packings: the guess, made at the start, that the multiplicity will be used up.
    used_up: int


class Mirror(NamedTuple):
    """A symmetry by each item's ``image``. It keeps what has been swept after each of ``ends``."""

    image: Sequence[int]
    ends: Container[int]


class Program:
    """The ``steps`` for a cover whose items are in the order of the sweep.

    It lays all of the strict cover's options but those ``elsewhere``.
    """

    def __init__(
        self, cover: ExactCover, mirror: Mirror | None = None, elsewhere: Set[int] = frozenset()
    ) -> None:
        self.source, self.cover = cover, strict(cover)
        self._held = as_lists(self.cover.start, self.cover.items)
        self._mirror, self._elsewhere = mirror, elsewhere
        self._shared = {item for option in elsewhere for item in self._held[option]}
        self._first = self.cover.first.tolist()
        self._bits = Bits()
        self._counters = list(self._make_counters())
        self._watch = Watch(cover, self._bits)
        self._marks = [] if cover.marks is None else cover.marks.tolist()
        most_marks = min(sum(self._marks), cover.n_items * max(self._marks, default=0))
        #: What one copy of the piece that is counted by adds to a state.
        self.mark = self._bits.field(most_marks.bit_length()) if most_marks else 1
        #: Each item's bit, and the item at whose step it got it.
        self._bit, self._since = [0] * cover.n_items, list(range(cover.n_items))
        self._options_of: dict[int, list[int]] = defaultdict(list)
        guesses = [
            Transition([Move(0, 0, 0), Move(0, 0, c.used_up)]) for c in self._counters if c.used_up
        ]
        self.steps = [*self._watch.opening, *guesses, *self._sweep(), *map(_settle, self._counters)]
        self.width = self._bits.top
        #: The top bit stays clear, for a key of all ones ends a run in the kernel.
        self.words = self.width // 64 + 1

    def _make_counters(self) -> Iterator[_Counter]:
        cover, source = self.cover, self.source
        stock = [
            source.pieces[multiplicity.kind].most for multiplicity in source.multiplicities
        ] + [None]
        for number, (least, most) in enumerate(
            zip(cover.least.tolist(), cover.most.tolist(), strict=True)
        ):
            largest = int(cover.amount[cover.multiplicity == number].max(initial=0))
            # Room to overshoot, which a veto then catches. A single bit is tested instead.
            width = 1 if most <= 1 else (most + largest).bit_length()
            unit = self._bits.field(width)
            guess = self._bits.field(1) if source.to_block and least < most == stock[number] else 0
            yield _Counter(unit, (unit << width) - unit, least, most, guess)

    def _sweep(self) -> Iterator[Transition]:
        cover, bits, bit = self.cover, self._bits, self._bit
        multiplicity, amount, origin = (
            cover.multiplicity.tolist(),
            cover.amount.tolist(),
            cover.origin.tolist(),
        )
        ending, last_use = self._to_block()
        empty: dict[int, int] = {}
        for item in range(cover.n_items):
            if item in self._shared:
                yield from self._offers(item)
                continue
            own = bit[item]
            bits.give_back(own)
            if item in last_use:
                empty[item] = bits.take()
            moves, vetoes = [Move(own, own, -own)] if own else [], []
            for option in range(self._first[item], self._first[item + 1]):
                covers = empty.get(item, 0) if origin[option] == NONE else 0
                covers |= self._bits_of(self._held[option][1:], item)
                test, delta = own | covers, covers
                if multiplicity[option] != NONE:
                    unit, mask, _, most, _ = self._counters[multiplicity[option]]
                    if amount[option] > most:
                        continue
                    delta += amount[option] * unit
                    if most == 1:
                        test |= unit
                    else:
                        vetoes += [Veto(mask, (most + 1 + n) * unit) for n in range(amount[option])]
                if self._marks and origin[option] != NONE:
                    delta += self._marks[origin[option]] * self.mark
                moves += self._watch.counting(Move(test, 0, delta, option), origin[option], vetoes)
            for excuse, items in ending[item]:
                hollow = sum(empty[other] for other in items)
                vetoes.append(Veto(hollow | excuse, hollow))
            yield Transition(moves, list(dict.fromkeys(vetoes)), item)
            yield from self._watch.after(item)
            for old in [other for other in empty if last_use[other] == item]:
                bits.give_back(forgotten := empty.pop(old))
                yield Transition([Move(forgotten, 0, 0), Move(forgotten, forgotten, -forgotten)])
            yield from self._folds(item)

    def _bits_of(self, items: Sequence[int], now: int) -> int:
        for item in items:
            if not self._bit[item]:
                self._bit[item], self._since[item] = self._bits.take(), now
        return sum(self._bit[item] for item in items)

    def _offers(self, item: int) -> Iterator[Transition]:
        """Yield the step of a shared item, which may stay free, and keeps its bit."""
        options = range(self._first[item], self._first[item + 1])
        masks = {j: self._bits_of(self._held[j], item) for j in options if j not in self._elsewhere}
        if masks:
            laying = (Move(mask, 0, mask, option) for option, mask in masks.items())
            yield Transition([Move(0, 0, 0), *laying], item=item)
            yield from self._folds(item)

    def _folds(self, item: int) -> Iterator[Transition]:
        if self._mirror and item in self._mirror.ends:
            live, image = self.bits_after(item), self._mirror.image
            yield Transition([Move(0, 0, 0)], mirror=[(live[c], live[image[c]]) for c in live])

    def bits_after(self, item: int) -> dict[int, int]:
        """Return the bit of each item that has one after this item's step."""
        return {
            other: bit
            for other, bit in enumerate(self._bit)
            if bit and self._since[other] <= item and (other > item or other in self._shared)
        }

    def _to_block(self) -> tuple[dict[int, list[tuple[int, Sequence[int]]]], dict[int, int]]:
        """Return (excusing bit, items) of what to block, by last item; and each item's last use."""
        source = self.source
        counter = {t.kind: c for t, c in zip(source.multiplicities, self._counters, strict=False)}
        ending: dict[int, list[tuple[int, Sequence[int]]]] = defaultdict(list)
        last_use: dict[int, int] = {}
        for kind, items, bars in source.to_block:
            if bars:
                raise Declined("it cannot tell whether a rule is what makes a packing maximal")
            if source.pieces[kind].least != source.pieces[kind].most:
                ending[max(items)].append((counter[kind].used_up if kind in counter else 0, items))
                last_use.update((item, max(*items, last_use.get(item, 0))) for item in items)
        return ending, last_use

    def dead_ends(self, item: int) -> list[Veto]:
        """Return vetoes for the states that, after this item, hold a cell that nothing covers."""
        if not self._options_of:
            for option, items in enumerate(self._held):
                for other in items:
                    self._options_of[other].append(option)
        later, held = self._first[item + 1], self._held
        touched = {other for option in range(self._first[item], later) for other in held[option]}
        near = {c for t in touched for j in self._options_of[t] for c in held[j]}
        live = {c for c in near if self._since[c] <= item < c}
        vetoes = []
        for cell in sorted(live):
            masks = {
                sum(self._bit[c] for c in held[option] if c != cell and self._since[c] <= item)
                for option in self._options_of[cell]
                if option >= later or option in self._elsewhere
            }
            if 0 not in masks:
                least: list[int] = []
                for mask in sorted(masks, key=int.bit_count):
                    if all(smaller & ~mask for smaller in least):
                        least.append(mask)
                vetoes.append(Veto(self._bit[cell], 0, least))
        return vetoes


def _settle(counter: _Counter) -> Transition:
    """Return the step that keeps the states whose counter is in range, and clears it."""
    unit, mask, least, most, used_up = counter
    finals = [n * unit + (used_up if n == most else 0) for n in range(least, most + 1)]
    return Transition([Move(mask | used_up, final, -final) for final in finals])
