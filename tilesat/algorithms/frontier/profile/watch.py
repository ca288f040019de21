"""Keep a cover's constraints in the state, each from its first option to its last.

A constraint bounds how many of some options are chosen. Its literal ``x`` is option ``x - 1``.

In general it is kept as a counter, but two cases are cheaper. "At most one" is a bit that a move
tests. "At least one" is a *flag*, which counts 0, 1 and no further. Moves can only add, so a move
that may find its flag raised is split in two: one move raises the flag, and one finds it raised. A
move with several flags is split on one flag only. It adds to the others regardless, and a step
afterwards takes each 2 back to 1.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tilesat.algorithms.frontier.profile.steps import (
    Bits,
    Move,
    Transition,
    Veto,
    field_mask,
    overshoots,
)
from tilesat.cover.exact_cover import ExactCover
from tilesat.errors import Declined


class _Field(NamedTuple):
    """The bits that count for one constraint. ``unit`` is the lowest."""

    unit: int
    mask: int


class Watch:
    """The constraints of a cover whose items are in the order of the sweep."""

    def __init__(self, cover: ExactCover, bits: Bits) -> None:
        self._constraints = cover.constraints
        self._bits = bits
        #: By option: the constraints that it counts towards, and how much it adds to each.
        self._adds: dict[int, list[tuple[int, int]]] = defaultdict(list)
        #: By item: the constraints whose last option is laid at its step.
        self._ending_at: dict[int, list[int]] = defaultdict(list)
        #: The field of each constraint that has begun and not ended.
        self._open_fields: dict[int, _Field] = {}
        #: By width: the fields of constraints that have ended, which others can use.
        self._free_fields: dict[int, list[_Field]] = defaultdict(list)
        #: The constraints that the present step opens.
        self._just_opened: set[int] = set()
        #: The flags that may reach 2 in the present step.
        self._doubled: set[int] = set()
        #: A step without moves, if some constraint can never hold.
        self.opening: list[Transition] = []
        first_items = cover.items[cover.start[:-1]].tolist()
        for number, (literals, least, most) in enumerate(cover.constraints):
            if any(x < 0 for x in literals):
                raise Declined("it takes no rule with a negative literal")
            if least > min(most, len(literals)) or most < 0:
                self.opening = [Transition(moves=[])]
            elif literals:
                last_step = max(first_items[x - 1] for x in literals)
                self._ending_at[last_step].append(number)
                for x, amount in Counter(literals).items():
                    self._adds[x - 1].append((number, amount))

    def _is_flag(self, number: int) -> bool:
        literals, least, most = self._constraints[number]
        return least == 1 and most >= len(literals)

    def _width(self, number: int) -> int:
        """Return how many bits a constraint needs. A counter has room to overshoot."""
        most = self._constraints[number].most
        if self._is_flag(number):
            return 2
        if most <= 1:
            return 1
        return (2 * most).bit_length()

    def _field(self, number: int) -> _Field:
        """Return the field of a constraint, which opens it if need be."""
        if number not in self._open_fields:
            self._open_fields[number] = self._take_field(self._width(number))
            self._just_opened.add(number)
        return self._open_fields[number]

    def _take_field(self, width: int) -> _Field:
        if self._free_fields[width]:
            return self._free_fields[width].pop()
        unit = self._bits.field(width)
        return _Field(unit, field_mask(unit, width))

    def counting(self, move: Move, option: int, vetoes: list[Veto]) -> list[Move]:
        """Return the moves that lay an option and count it. What overshoots goes to ``vetoes``."""
        if option not in self._adds:
            return [move]
        test = move.test
        delta = move.delta
        split_flag = 0  # The bit of the flag on which the move is split, if there is one.
        for number, amount in self._adds[option]:
            unit, mask = self._field(number)
            most = self._constraints[number].most
            if amount > most:
                return []
            if not self._is_flag(number):
                delta += amount * unit
                if most == 1:
                    test |= unit
                else:
                    vetoes += overshoots(unit, mask, most, amount)
            elif number in self._just_opened:  # No state can have raised this flag yet.
                delta += unit
            elif split_flag:
                delta += unit
                self._doubled.add(number)
            else:
                split_flag = unit
        if not split_flag:
            return [Move(test, 0, delta, move.option)]
        raising = Move(test | split_flag, 0, delta + split_flag, move.option)
        already_raised = Move(test | split_flag, split_flag, delta, move.option)
        return [raising, already_raised]

    def after(self, item: int) -> Iterator[Transition]:
        """Yield the steps after an item's: settle the constraints that end, and cap the flags."""
        for number in self._ending_at.get(item, ()):
            yield self._close(number)
        for number in sorted(self._doubled & self._open_fields.keys()):
            one = self._open_fields[number].unit
            two = 2 * one
            yield Transition([Move(two, 0, 0), Move(two, two, -one)])
        self._just_opened.clear()
        self._doubled.clear()

    def _close(self, number: int) -> Transition:
        """Free a constraint's field. Return the step that clears it where the constraint holds."""
        field = self._field(number)
        del self._open_fields[number]
        self._free_fields[self._width(number)].append(field)
        _, least, most = self._constraints[number]
        if self._is_flag(number):
            most = 2 if number in self._doubled else 1
        allowed = [count * field.unit for count in range(max(0, least), most + 1)]
        return Transition([Move(field.mask, value, -value) for value in allowed])
