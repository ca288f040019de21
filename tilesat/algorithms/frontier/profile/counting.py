"""A count in *legs*, each a stretch of a sweep that can resume from a snapshot.

A whole sweep is one leg. A count by `Halves` has up to three: the *trunk*, which is the first steps
that the two halves share, and then the rest of each half.
"""

import hashlib
from collections.abc import Callable
from functools import cache

from tilesat.algorithms.frontier.profile.halves import Halves
from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.algorithms.frontier.profile.mirrors import BitMap, twice_joined
from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.profile.sweep import Sweep
from tilesat.algorithms.frontier.profile.values import Values
from tilesat.runtime.checkpoints import Snapshots
from tilesat.runtime.run import Run

#: Returns the layer at which a leg starts, and the number of steps before it.
_Start = Callable[[], tuple[Layer, int]]


class Counting:
    """One count. It declines once all its legs have seen more than ``budget`` states."""

    def __init__(self, plan: Halves | Program, values: Values, run: Run, budget: float) -> None:
        self._plan = plan
        self._values = values
        self._run = run
        self._budget = budget
        self._snapshots: Snapshots | None = None

    def total(self, snapshots: Snapshots | None = None) -> int:
        """Return the count.

        Halves give twice the count, which is then halved. So for halves, the modulus of the values
        must be twice the modulus that is wanted.
        """
        self._snapshots = snapshots
        if isinstance(self._plan, Halves):
            return self._twice_the_count(self._plan) // 2
        last = self.last(self._plan)
        return self._values.read(last.values[0]) if last.size else 0

    def last(self, program: Program) -> Layer:
        """Return the layer with which a whole sweep ends."""
        return self._leg("whole", program, len(program.steps))

    def _twice_the_count(self, halves: Halves) -> int:
        near, far = halves.near, halves.far
        if near is far:
            here = self._leg("near", near, len(near.steps), mirror=halves.near_mirror)
            there = here
        else:
            shared = _shared_steps(near, far)
            # The trunk is swept only if a leg has no snapshot to resume from, and only once. A
            # sweep may change its first layer in place, so the first leg to start gets a copy.
            trunk = cache(lambda: self._leg("trunk", near, shared))

            def from_a_copy() -> tuple[Layer, int]:
                return trunk().copy(), shared

            def from_the_trunk_itself() -> tuple[Layer, int]:
                start = trunk()
                trunk.cache_clear()
                return start, shared

            there = self._leg("far", far, len(far.steps), from_a_copy, halves.far_mirror)
            here = self._leg(
                "near", near, len(near.steps), from_the_trunk_itself, halves.near_mirror
            )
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
        layer, done = self._resumed(name) or (start() if start else (sweep.origin, 0))
        for layer, step in sweep.strides(layer, done, end):  # noqa: B020
            if self._snapshots:
                self._snapshots.offer(name, layer._asdict(), step, is_last=step == end)
        self._budget -= sweep.states
        mirror_moves_a_bit = any(old != new for old, new in mirror)
        if layer.size and mirror_moves_a_bit:
            layer = sweep.folded(layer, mirror)
        del sweep  # Its tables are freed before the copy is made.
        return layer.copy()

    def _resumed(self, leg: str) -> tuple[Layer, int] | None:
        saved = self._snapshots.load(leg, Layer._fields) if self._snapshots else None
        if saved is None:
            return None
        arrays, step = saved
        return Layer(*arrays), step

    def fingerprint(self) -> str:
        """Return a name that depends on every step, and on the arithmetic. Stored files hold it."""
        programs = self._plan[:2] if isinstance(self._plan, Halves) else [self._plan]
        how_halves_meet = self._plan[2:] if isinstance(self._plan, Halves) else ()
        moduli = False if self._values.moduli is None else self._values.moduli.tolist()
        content = hashlib.sha256(f"profile {moduli}".encode())
        for program in programs:
            for moves, vetoes, _, mirror in program.steps:
                move_rows = [move[:3] for move in moves]
                veto_rows = [(*veto[:2], *veto.blocked) for veto in vetoes]
                content.update(repr((move_rows, veto_rows, list(mirror))).encode())
        content.update(repr(how_halves_meet).encode())
        return content.hexdigest()[:32]


def _shared_steps(near: Program, far: Program) -> int:
    """Return the number of steps with which two programs start alike."""
    shared = 0
    for one, other in zip(near.steps, far.steps, strict=False):
        if one != other:
            break
        shared += 1
    return shared
