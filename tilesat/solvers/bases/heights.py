"""Which instances the solvers on the `Heights` take."""

from tilesat.encodings.heights import Heights
from tilesat.model import Instance, two_bars


def why_not_two_bars(instance: Instance) -> str | None:
    """Return why an instance is not a region for two bars in unlimited supply, or ``None``."""
    if two_bars(instance) is None:
        return Heights.why_not(instance) or "it does not take piece counts"
    return None
