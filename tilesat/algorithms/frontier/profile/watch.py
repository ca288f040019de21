"""Keep a cover's constraints in the state, each from its first option to its last.

A constraint is a counter, with two cheaper cases. "At most one" is a bit that a move tests.
"At least one" is a *flag*, which counts 0, 1 and no further. Moves can only add, so a move that may
find its flag raised is split in two. If it has more flags than one, it adds to the others
regardless, and a step afterwards takes each 2 back to 1.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tilesat.algorithms.frontier.profile.steps import Bits, Move, Transition, Veto
from tilesat.cover.exact_cover import ExactCover
from tilesat.errors import Declined


class Watch:
    """The constraints of a cover whose items are in the order of the sweep."""

    def __init__(self, cover: ExactCover, bits: Bits) -> None:
        self._constraints, self._bits = cover.constraints, bits
        #: What each option adds to which constraints; and the constraints that each item ends.
        self._adds: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._ends: dict[int, list[int]] = defaultdict(list)
        #: The lowest bit and the width of each open constraint; and the fields that are free.
        self._fields: dict[int, tuple[int, int]] = {}
        self._spent: dict[int, list[int]] = defaultdict(list)
        #: In the present step: the constraints that it opens, and the flags that may reach 2.
        self._fresh, self._doubled = set[int](), set[int]()
        #: A step without moves, if some constraint can never hold.
        self.opening: list[Transition] = []
        first = cover.items[cover.start[:-1]].tolist()
        for number, (literals, least, most) in enumerate(cover.constraints):
            if min(literals, default=1) < 0:
                raise Declined("it takes no rule with a negative literal")
            if least > min(most, len(literals)) or most < 0:
                self.opening = [Transition([])]
            elif literals:
                self._ends[max(first[x - 1] for x in literals)].append(number)
                for x, amount in Counter(literals).items():
                    self._adds[x - 1].append((number, amount))

    def _is_flag(self, number: int) -> bool:
        literals, least, most = self._constraints[number]
        return least == 1 and most >= len(literals)

    def _field(self, number: int) -> tuple[int, int]:
        """Return the unit and the mask of a constraint, which opens it if need be."""
        if number not in self._fields:
            most = self._constraints[number].most
            width = 2 if self._is_flag(number) else 1 if most <= 1 else (2 * most).bit_length()
            spent = self._spent[width]
            self._fields[number] = spent.pop() if spent else self._bits.field(width), width
            self._fresh.add(number)
        unit, width = self._fields[number]
        return unit, (unit << width) - unit

    def counting(self, move: Move, option: int, vetoes: list[Veto]) -> list[Move]:
        """Return the moves that lay an option and count it. What overshoots goes to ``vetoes``."""
        if option not in self._adds:
            return [move]
        test, delta, split = move.test, move.delta, 0
        for number, amount in self._adds[option]:
            (unit, mask), most = self._field(number), self._constraints[number].most
            if amount > most:
                return []
            if not self._is_flag(number):
                delta += amount * unit
                if most == 1:
                    test |= unit
                else:
                    vetoes += [Veto(mask, (most + 1 + n) * unit) for n in range(amount)]
            elif number in self._fresh:
                delta += unit
            elif split:
                delta += unit
                self._doubled.add(number)
            else:
                split = unit
        raising = Move(test | split, 0, delta + split, move.option)
        return [raising, Move(test | split, split, delta, move.option)] if split else [raising]

    def after(self, item: int) -> Iterator[Transition]:
        """Yield the steps after an item's: settle the constraints that end, and cap the flags."""
        for number in self._ends.get(item, ()):
            (unit, mask), (_, least, most) = self._field(number), self._constraints[number]
            if self._is_flag(number):
                most = 1 + (number in self._doubled)
            counts = range(max(0, least), most + 1)
            yield Transition([Move(mask, n * unit, -n * unit) for n in counts])
            self._spent[self._fields.pop(number)[1]].append(unit)
        for number in sorted(self._doubled & self._fields.keys()):
            unit = self._fields[number][0]
            yield Transition([Move(2 * unit, 0, 0), Move(2 * unit, 2 * unit, -unit)])
        self._fresh.clear()
        self._doubled.clear()
