"""What a run may use."""

import math
from dataclasses import dataclass

from tilesat.arguments import positive, settle, whole


@dataclass(frozen=True)
class Limits:
    """The limits of one run. A time or memory limit that the user has not set is infinite."""

    #: Seconds, by the wall clock unless ``by_cpu`` is set.
    timeout: float = math.inf
    by_cpu: bool = False
    #: Resident bytes.
    memory: float = math.inf
    #: The run is cut off once it has recorded more SAT conflicts than this.
    conflicts: int | None = None

    def __post_init__(self) -> None:
        settle(self, timeout=positive(self.timeout, "timeout"))
        settle(self, memory=positive(self.memory, "memory"))
        if self.conflicts is not None:
            settle(self, conflicts=whole(self.conflicts, "conflicts", least=1))

    @property
    def need_a_watcher(self) -> bool:
        """Whether another process must watch the run, to end it."""
        return self.timeout < math.inf or self.memory < math.inf
