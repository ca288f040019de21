"""Add up a count from its parts: those that a checkpoint holds, and those still to be done."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple, Protocol

from tilesat.runtime.checkpoints import PartName
from tilesat.runtime.run import Run


class Tally(NamedTuple):
    """The solutions that a search has found, and the nodes that it has visited."""

    solutions: int
    nodes: int


class CountedPart(Protocol):
    """A part of a count. Each of its solutions stands for ``factor`` solutions of the whole."""

    @property
    def name(self) -> PartName:
        """The part's name in a checkpoint."""

    @property
    def factor(self) -> int:
        """What the part's count is multiplied by."""

    def __call__(self) -> Tally:
        """Do the part."""

    def so_far(self) -> Tally:
        """Return the tally of a part that is being done in this process."""


def count_in_parts(parts: Sequence[CountedPart], run: Run) -> int:
    """Return the sum of the parts, and report it as it grows."""
    checkpoint = run.executor.checkpoint
    finished = run.executor.finished_parts()
    earlier = sum(part.factor * finished[part.name] for part in parts if part.name in finished)
    to_do = [part for part in parts if part.name not in finished]
    ended: dict[int, Tally] = {}  # By index in `to_do`.
    total = earlier
    nodes_reported = 0
    with ExitStack() as stack:
        record = stack.enter_context(checkpoint.recording()) if checkpoint else None
        pool = stack.enter_context(run.executor.pool())
        for just_ended in stack.enter_context(closing(pool.map(to_do))):
            ended |= just_ended
            if record:
                for index, tally in just_ended.items():
                    record(to_do[index].name, tally.solutions)

            tallies = [ended.get(index) or part.so_far() for index, part in enumerate(to_do)]
            pairs = zip(to_do, tallies, strict=True)
            total = earlier + sum(part.factor * tally.solutions for part, tally in pairs)
            nodes = sum(tally.nodes for tally in tallies)
            run.record(nodes=nodes - nodes_reported)
            nodes_reported = nodes
            share_left = (len(to_do) - len(ended)) / len(parts)
            run.found(total, 1 - share_left if len(parts) > 1 else None)
    return total
