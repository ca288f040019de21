"""The caller's end of a run's channel: all that the run has reported, made into its result."""

from dataclasses import dataclass, field
from typing import Any

from tilesat.model import Step
from tilesat.runtime.run import COMPILING, Progress


@dataclass
class Journal:
    """It keeps the events of one run, and shows its progress."""

    show: Progress | None = None
    stats: dict[str, float] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    #: The solvers that have answered, in order.
    solvers: dict[str, None] = field(default_factory=dict)
    #: The latest ``best``, ``refuted`` and ``core``, and the greatest ``at_least`` and ``bound``.
    known: dict[str, Any] = field(default_factory=dict)
    _open: list[tuple[str, float]] = field(default_factory=list)

    def receive(self, event: str, value: Any, seconds: float = 0.0) -> None:
        """Take one event, some ``seconds`` into the run."""
        if event == "stats":
            for name, amount in value.items():
                old = self.stats.get(name, 0)
                self.stats[name] = max(old, amount) if name.startswith("peak") else old + amount
        elif event == "begin":
            self._open.append((value, seconds))
            self.receive("progress", (value, None))
        elif event == "step":
            self.steps.append(step := Step(*value))
            self._open = [entry for entry in self._open if entry[0] != step.name]
        elif event == "progress" and self.show:
            self.show(*value)
        elif event == "compile":
            self.receive("progress", (COMPILING, None))
        elif event == "answered":
            self.solvers[value] = None
        elif event in ("best", "refuted", "core"):
            self.known[event] = value
            self.stats |= {"seconds_to_best": seconds} if event == "best" else {}
        elif event in ("at_least", "bound"):
            self.known[event] = max(value, self.known.get(event, value))

    def cut_off(self, seconds: float) -> None:
        """Close the steps that were under way when the run was ended."""
        self.steps += [Step(name, round(seconds - at, 6), "cut off") for name, at in self._open]
        self._open = []
