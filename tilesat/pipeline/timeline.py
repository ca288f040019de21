"""How a run's conflicts, count and bounds have grown, in few enough points for a log."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

#: ``log10_count`` is of a count's lower bound. ``lower`` and ``upper`` bound an optimum.
Quantity = Literal["conflicts", "log10_count", "lower", "upper"]
#: For each quantity, some points: the seconds into the run, and the value from then on.
Timelines = dict[Quantity, Sequence[tuple[float, float]]]

#: Each point but the last is later than the one before by this factor. An hour has some fifty.
_SPACING = 1.3


class Timeline:
    """The values that some quantities have taken, by name."""

    def __init__(self) -> None:
        self.points: dict[str, list[tuple[float, Any]]] = defaultdict(list)

    def add(self, name: str, seconds: float, value: object) -> None:
        """Add the latest value. It replaces one that was kept only for being the last."""
        points = self.points[name]
        if len(points) >= 2:
            (before_last, _), (last, _) = points[-2:]
            if last <= _SPACING * before_last:
                points.pop()
        points.append((round(seconds, 4), value))
