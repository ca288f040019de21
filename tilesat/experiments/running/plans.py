"""The plan of an experiment: its shards, and the runs that it calls for but no log holds."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

from tilesat.arguments import wholes
from tilesat.errors import InputError
from tilesat.experiments.running.records import Key, Plan, Record
from tilesat.generators.chance import Chance

T = TypeVar("T")

_SHARD = re.compile(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*")


class Shard(NamedTuple):
    """The part with a ``number``, from 1, among so many equal ``parts`` of an experiment."""

    number: int
    parts: int

    @classmethod
    def of(cls, source: str | Iterable[int]) -> Self:
        """Read a pair of numbers, or a text such as ``2/3``."""
        if isinstance(source, str):
            match = _SHARD.fullmatch(source)
            numbers = tuple(map(int, match.groups())) if match else ()
        else:
            numbers = wholes(source, "shard")
        if len(numbers) != 2 or not 1 <= numbers[0] <= numbers[1]:
            raise InputError(f"a shard is I/N with I from 1 to N, such as 2/3, not {source!r:.40}")
        return cls(*numbers)

    def among(self, trials_by_task: Sequence[Sequence[T]]) -> list[T]:
        """Return this shard's trials, in their own order.

        The tasks are shuffled, the same way on every machine, and that list is cut into equal
        parts. So each shard has easy and hard tasks, and the strategies of nearly every task meet
        on one machine.

        >>> [len(Shard(number, 3).among(["ab", "cd", "ef", "gh"])) for number in (1, 2, 3)]
        [2, 3, 3]
        """
        shuffled = [
            (task, place)
            for task in Chance(0).permutation(len(trials_by_task)).tolist()
            for place in range(len(trials_by_task[task]))
        ]
        start = (self.number - 1) * len(shuffled) // self.parts
        end = self.number * len(shuffled) // self.parts
        return [trials_by_task[task][place] for task, place in sorted(shuffled[start:end])]


def plans_in(runs: Iterable[Record]) -> list[Plan]:
    """Return the different plans that some runs hold."""
    by_text = {repr(run["plan"]): run["plan"] for run in runs if run["plan"]}
    return list(by_text.values())


def planned_keys(plan: Plan) -> Iterator[Key]:
    """Yield what identifies each run of a plan."""
    digests = itertools.chain.from_iterable(plan["instances"].values())
    for digest, seed, strategy in itertools.product(digests, plan["seeds"], plan["strategies"]):
        yield (digest, plan["question"], seed), strategy
