"""The instance files that come with tilesat."""

from pathlib import Path

from tilesat.arguments import one_of
from tilesat.errors import InputError
from tilesat.generators.manifest import Entry, read_manifest

COLLECTIONS = ("suite", "classics")


def suite(collection: str = "suite") -> list[Entry]:
    """Return the graded ``"suite"`` of bar instances, or the ``"classics"``.

    An entry can stand wherever a board's path can.

    >>> next(entry.status for entry in suite() if entry.name == "planted-42-1")
    'tileable'
    """
    one_of(collection, "the collection", COLLECTIONS)
    folder = Path(__file__).parents[1] / "instances" / collection
    entries = read_manifest(folder)
    if not entries:
        raise InputError(f"this install of tilesat lacks its instance files in {folder}")
    return entries
