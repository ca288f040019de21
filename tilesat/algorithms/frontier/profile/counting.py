"""A count in *legs*, each a stretch of a sweep that can resume from a snapshot.

A whole sweep is one leg. Two halves have up to three, since they share their first steps.
"""

import hashlib
from collections.abc import Callable
from functools import cache

from tilesat.algorithms.checkpoint import checkpoint
from tilesat.algorithms.frontier.profile.halves import Halves
from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.algorithms.frontier.profile.mirrors import BitMap, twice_joined
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.snapshots import Snapshots
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.values import Values
from tilesat.runtime.run import Run

_Start = Callable[[], tuple[Layer, int]]


class Counting:
    """It declines once all its legs have seen more than ``budget`` states."""

    def __init__(
        self, plan: Halves | Program, values: Values, run: Run, budget: float, interval: float
    ) -> None:
        self._plan, self._values, self._run, self._budget = plan, values, run, budget
        self._search = self._fingerprint() if run.checkpoint else ""
        self._snapshots = Snapshots(run.checkpoint, self._search, interval)

    def total(self) -> int:
        """Return the count. For halves, a modulus must be twice the one that is wanted."""
        with checkpoint(self._run.checkpoint) as (known, add):
            if (total := known.get((self._search, 0))) is None:
                if isinstance(self._plan, Halves):
                    total = self._met(self._plan) // 2
                else:
                    last = self.last(self._plan)
                    total = self._values.read(last.values[0]) if last.size else 0
                add(self._search, 0, total)
        self._snapshots.clear()
        return total

    def last(self, program: Program) -> Layer:
        """Return the layer with which a whole sweep ends."""
        return self._leg("whole", program, len(program.steps))

    def _met(self, halves: Halves) -> int:
        near, far = halves.near, halves.far
        if near is far:
            here = there = self._leg("near", near, len(near.steps), mirror=halves.near_mirror)
        else:
            pairs = enumerate(zip(near.steps, far.steps, strict=False))
            fork = next(
                (at for at, (a, b) in pairs if a != b), min(len(near.steps), len(far.steps))
            )
            trunk = cache(lambda: self._leg("trunk", near, fork))

            def copied() -> tuple[Layer, int]:
                return trunk().copy(), fork

            def spent() -> tuple[Layer, int]:
                start = trunk()
                trunk.cache_clear()
                return start, fork

            there = self._leg("far", far, len(far.steps), copied, halves.far_mirror)
            here = self._leg("near", near, len(near.steps), spent, halves.near_mirror)
        with self._run.step("meet in the middle"):
            return twice_joined(here, there, halves.across, halves.far_mirror)

    def _leg(
        self,
        name: str,
        program: Program,
        end: int,
        start: _Start | None = None,
        mirror: BitMap = (),
    ) -> Layer:
        """Return the layer after ``end`` steps, folded, in no more memory than it needs."""
        sweep = Sweep(program, self._values, self._run, self._budget)
        layer, done = self._snapshots.load(name) or (start() if start else (sweep.origin, 0))
        for layer, step in sweep.strides(layer, done, end):  # noqa: B020
            self._snapshots.offer(name, layer, step, last=step == end)
        self._budget -= sweep.states
        if layer.size and any(old != new for old, new in mirror):
            layer = sweep.folded(layer, mirror)
        del sweep
        return layer.copy()

    def _fingerprint(self) -> str:
        """Return a name that depends on every step, and on the arithmetic."""
        programs = self._plan[:2] if isinstance(self._plan, Halves) else [self._plan]
        moduli = self._values.moduli
        content = hashlib.sha256(f"profile {moduli is not None and moduli.tolist()}".encode())
        for moves, vetoes, _, mirror in (step for each in programs for step in each.steps):
            rows = [move[:3] for move in moves], [(*v[:2], *v.blocked) for v in vetoes], [*mirror]
            content.update(repr(rows).encode())
        content.update(repr(self._plan[2:] if isinstance(self._plan, Halves) else ()).encode())
        return content.hexdigest()[:32]
