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
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from tilesat.algorithms.frontier.profile.steps import (
    KEEP,
    Bits,
    Move,
    Transition,
    Veto,
    field_mask,
    overshoots,
)
from tilesat.algorithms.frontier.profile.watch import Watch
from tilesat.cover.exact_cover import ExactCover
from tilesat.cover.gaps import NONE, strict
from tilesat.errors import Declined
from tilesat.model.arrays import as_lists


class Counter(NamedTuple):
    """The field of a state that counts towards one multiplicity. ``unit`` is its lowest bit."""

    unit: int
    mask: int
    least: int
    most: int
    #: For maximal packings: the bit that guesses, from the start, that it will be used up; or 0.
    used_up: int


class _Blocked(NamedTuple):
    """A placement that a maximal packing may have room for only if the bit ``used_up`` is set."""

    items: Sequence[int]
    used_up: int


class Mirror(NamedTuple):
    """A symmetry, given by each item's ``image``.

    After the step of each item in ``ends``, it maps the swept items onto themselves.
    """

    image: Sequence[int]
    ends: Container[int]


class Program:
    """The ``steps`` for a cover whose items are in the order of the sweep.

    It lays all of the strict cover's options but those ``elsewhere``, which are left to the other
    half of a count that meets in the middle (see `halves`).
    """

    def __init__(
        self, cover: ExactCover, mirror: Mirror | None = None, elsewhere: Set[int] = frozenset()
    ) -> None:
        self.source = cover
        self.cover = strict(cover)
        self._mirror = mirror
        self._elsewhere = elsewhere
        # Lists are quicker than arrays to read an entry at a time.
        self._items_of = as_lists(self.cover.start, self.cover.items)
        self._first_option = self.cover.first.tolist()
        self._origin = self.cover.origin.tolist()
        self._multiplicity = self.cover.multiplicity.tolist()
        self._amount = self.cover.amount.tolist()
        self._marks = [] if cover.marks is None else cover.marks.tolist()
        #: The items that an option laid elsewhere may cover.
        self._shared = {item for option in elsewhere for item in self._items_of[option]}

        self._bits = Bits()
        self.counters = list(self._make_counters())
        self._watch = Watch(cover, self._bits)
        #: In a count by the copies of one piece: what each copy adds to a state.
        self.mark = self._make_mark()
        #: The bit that says that an item is covered, or 0 while nothing can reach the item.
        self.covered_bit = [0] * cover.n_items
        #: The item at whose step each item got that bit.
        self.bit_since = list(range(cover.n_items))
        #: For maximal packings: the bit that says that an item behind the sweep was left empty.
        self._empty_bit: dict[int, int] = {}

        self.steps = [
            *self._watch.opening,
            *(_guess(counter) for counter in self.counters if counter.used_up),
            *self._item_steps(),
            *(_settle(counter) for counter in self.counters),
        ]
        self.width = self._bits.width
        #: The top bit stays clear, for a key of all ones ends a run in the kernel.
        self.words = self.width // 64 + 1

    def _make_counters(self) -> Iterator[Counter]:
        cover = self.cover
        supplies = [self.source.supplies[kind].most for kind, _, _ in self.source.multiplicities]
        supplies.append(None)  # The gaps may be a multiplicity too.
        bounds = zip(cover.least.tolist(), cover.most.tolist(), strict=True)
        for number, (least, most) in enumerate(bounds):
            largest_amount = int(cover.amount[cover.multiplicity == number].max(initial=0))
            # Room to overshoot, which a veto then catches. A single bit is tested instead.
            width = 1 if most <= 1 else (most + largest_amount).bit_length()
            unit = self._bits.field(width)
            # In a maximal packing, room for a piece is allowed if all its copies are used.
            may_run_out = least < most and most == supplies[number]
            used_up = self._bits.field(1) if self.source.spares and may_run_out else 0
            yield Counter(unit, field_mask(unit, width), least, most, used_up)

    def _make_mark(self) -> int:
        most_marks = min(sum(self._marks), self.cover.n_items * max(self._marks, default=0))
        if most_marks == 0:
            return 1
        return self._bits.field(most_marks.bit_length())

    def _options_at(self, item: int) -> range:
        """Return the options whose first item this is."""
        return range(self._first_option[item], self._first_option[item + 1])

    def _item_steps(self) -> Iterator[Transition]:
        """Yield the step of each item, and the bookkeeping that follows it."""
        blocked_at = self._blocked_by_last_item()
        last_use = _last_uses(blocked_at)
        for item in range(self.cover.n_items):
            if item in self._shared:
                yield from self._shared_item_steps(item)
                continue
            if self.covered_bit[item]:
                # The item's step clears its bit, so that same step may give the bit to another.
                self._bits.give_back(self.covered_bit[item])
            if item in last_use:
                self._empty_bit[item] = self._bits.take()
            yield self._item_step(item, blocked_at.get(item, ()))
            yield from self._watch.after(item)
            finished = [other for other in self._empty_bit if last_use[other] == item]
            for other in finished:
                yield self._forget_empty(other)
            yield from self._folds(item)

    def _item_step(self, item: int, blocked: Iterable[_Blocked]) -> Transition:
        """Return the step that passes an item if it is covered, and otherwise lays an option."""
        moves: list[Move] = []
        vetoes: list[Veto] = []
        covered = self.covered_bit[item]
        if covered:
            moves.append(Move(covered, covered, -covered))
        for option in self._options_at(item):
            moves += self._laying_moves(option, item, vetoes)
        for items, used_up in blocked:
            all_empty = sum(self._empty_bit[other] for other in items)
            # The packing is not maximal if all these items are empty and the piece is not used up.
            vetoes.append(Veto(all_empty | used_up, all_empty))
        return Transition(moves, list(dict.fromkeys(vetoes)), item)

    def _laying_moves(self, option: int, item: int, vetoes: list[Veto]) -> list[Move]:
        """Return the moves that lay an option at its first item, and add the vetoes they need."""
        origin = self._origin[option]
        is_gap = origin == NONE
        delta = self._claim_bits(self._items_of[option][1:], now=item)
        if is_gap:
            delta |= self._empty_bit.get(item, 0)
        test = self.covered_bit[item] | delta  # These bits must be clear for the option to fit.
        if self._multiplicity[option] != NONE:
            counter = self.counters[self._multiplicity[option]]
            amount = self._amount[option]
            if amount > counter.most:
                return []
            delta += amount * counter.unit
            if counter.most == 1:
                test |= counter.unit
            else:
                vetoes += overshoots(counter.unit, counter.mask, counter.most, amount)
        if self._marks and not is_gap:
            delta += self._marks[origin] * self.mark
        return self._watch.counting(Move(test, 0, delta, option), origin, vetoes)

    def _claim_bits(self, items: Sequence[int], now: int) -> int:
        """Return the bits of some items. Those that have none yet get one, at the item ``now``."""
        mask = 0
        for item in items:
            if not self.covered_bit[item]:
                self.covered_bit[item] = self._bits.take()
                self.bit_since[item] = now
            mask += self.covered_bit[item]
        return mask

    def _forget_empty(self, item: int) -> Transition:
        """Free the bit that says whether an item is empty, and return the step that clears it."""
        bit = self._empty_bit.pop(item)
        self._bits.give_back(bit)
        return Transition([Move(bit, 0, 0), Move(bit, bit, -bit)])

    def _shared_item_steps(self, item: int) -> Iterator[Transition]:
        """Yield the step of a shared item, which may stay free, and keeps its bit."""
        laying = []
        for option in self._options_at(item):
            if option not in self._elsewhere:
                mask = self._claim_bits(self._items_of[option], now=item)
                laying.append(Move(mask, 0, mask, option))
        if laying:
            yield Transition([KEEP, *laying], item=item)
            yield from self._folds(item)

    def _folds(self, item: int) -> Iterator[Transition]:
        """Yield the step that merges states with their mirror images, if one follows this item."""
        if self._mirror is not None and item in self._mirror.ends:
            bits = self.bits_after(item)
            image = self._mirror.image
            pairs = [(bit, bits[image[other]]) for other, bit in bits.items()]
            yield Transition([KEEP], mirror=pairs)

    def bits_after(self, item: int) -> dict[int, int]:
        """Return the bit of each item that has one after this item's step."""
        bits = {}
        for other, bit in enumerate(self.covered_bit):
            if bit and self.bit_since[other] <= item:
                still_needed = other > item or other in self._shared
                if still_needed:
                    bits[other] = bit
        return bits

    def _blocked_by_last_item(self) -> dict[int, list[_Blocked]]:
        """Return the placements that a maximal packing must have no room for, by last item."""
        source = self.source
        used_up = {
            multiplicity.kind: counter.used_up
            for multiplicity, counter in zip(source.multiplicities, self.counters, strict=False)
        }
        blocked_at: dict[int, list[_Blocked]] = defaultdict(list)
        for kind, items, forbidden_by in source.spares:
            if forbidden_by:
                raise Declined("it cannot tell whether a rule is what makes a packing maximal")
            always_used_up = source.supplies[kind].least == source.supplies[kind].most
            if not always_used_up:
                blocked_at[max(items)].append(_Blocked(items, used_up.get(kind, 0)))
        return blocked_at

    @cached_property
    def _options_of(self) -> dict[int, list[int]]:
        """The options that hold each item."""
        options_of = defaultdict(list)
        for option, items in enumerate(self._items_of):
            for item in items:
                options_of[item].append(option)
        return options_of

    def dead_ends(self, item: int) -> list[Veto]:
        """Return vetoes for the states that, after this item, have a cell that nothing can cover.

        Only cells near this item's options are looked at. A cell is lost if its bit is clear, and
        each option that might still cover it meets a covered cell.
        """
        touched = self._items_in(self._options_at(item))
        nearby = self._items_in(option for cell in touched for option in self._options_of[cell])
        vetoes = []
        for cell in sorted(nearby):
            if self.bit_since[cell] <= item < cell:
                obstacles = self._obstacles(cell, item)
                if 0 not in obstacles:  # Otherwise some option on the cell always fits.
                    vetoes.append(Veto(self.covered_bit[cell], 0, _minimal_masks(obstacles)))
        return vetoes

    def _items_in(self, options: Iterable[int]) -> set[int]:
        return {item for option in options for item in self._items_of[option]}

    def _obstacles(self, cell: int, item: int) -> set[int]:
        """Return the bits in the way of each option that may cover a cell after an item's step."""
        first_later_option = self._first_option[item + 1]
        masks = set()
        for option in self._options_of[cell]:
            if option >= first_later_option or option in self._elsewhere:
                mask = 0
                for other in self._items_of[option]:
                    if other != cell and self.bit_since[other] <= item:
                        mask += self.covered_bit[other]
                masks.add(mask)
        return masks


def _last_uses(blocked_at: dict[int, list[_Blocked]]) -> dict[int, int]:
    """Return for each item the last step that must know whether it was left empty."""
    last_use = {}
    for last_item in sorted(blocked_at):
        for placement in blocked_at[last_item]:
            for item in placement.items:
                last_use[item] = last_item
    return last_use


def _minimal_masks(masks: Iterable[int]) -> list[int]:
    """Return the masks that contain no other. A state that meets all of these meets every mask."""
    minimal: list[int] = []
    for mask in sorted(masks, key=int.bit_count):
        if all(smaller & ~mask for smaller in minimal):
            minimal.append(mask)
    return minimal


def _guess(counter: Counter) -> Transition:
    """Return the step that guesses, both ways, whether a multiplicity will be used up."""
    return Transition([KEEP, Move(0, 0, counter.used_up)])


def _settle(counter: Counter) -> Transition:
    """Return the step that keeps the states whose counter is in range, and clears it.

    The guess that it would be used up must have been right, and is cleared too.
    """
    moves = []
    for count in range(counter.least, counter.most + 1):
        final = count * counter.unit
        if count == counter.most:
            final += counter.used_up
        moves.append(Move(counter.mask | counter.used_up, final, -final))
    return Transition(moves)
