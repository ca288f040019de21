"""What the two kinds of problem share: an `Instance`, and an exact cover that was read as one."""

from typing import Any

from tilesat.model.tiling import Tiling


class ProblemBase:
    """Something that a question can be asked about, and that a result remembers."""

    #: For people. No answer depends on it.
    name: str

    @property
    def digest(self) -> str:
        """A hash of all that an answer depends on. It is the same in every release."""
        raise NotImplementedError

    def solution_to_json(self, tiling: Tiling) -> dict[str, Any]:
        """Return the fields in which a result gives a solution."""
        return {"tiling": tiling.to_json()}
