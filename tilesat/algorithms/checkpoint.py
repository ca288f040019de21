"""The finished shards of long counts, as JSON Lines that are only ever appended to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from tilesat.errors import InputError
from tilesat.model import digits
from tilesat.runtime.json_lines import Log

FORMAT = 1


def _checked(entry: Any) -> tuple[tuple[str, int], int]:
    match entry:
        case {"format": 1, "search": str(search), "shard": int(shard), "count": str(count)} if (
            count.isdecimal()
        ):
            return (search, shard), int(Decimal(count))
    raise InputError(f"not a checkpoint of format {FORMAT}")


_LOG = Log(f'{{"format": {FORMAT}, "search": "', _checked)


def finished(path: str | None) -> dict[tuple[str, int], int]:
    """Return the counts in a checkpoint, by (fingerprint, shard)."""
    return dict(_LOG.read(path)[0]) if path and Path(path).is_file() else {}


@contextmanager
def checkpoint(
    path: str | None,
) -> Iterator[tuple[dict[tuple[str, int], int], Callable[[str, int, int], None]]]:
    """Yield the counts by (fingerprint, shard), and a function that adds one to the file."""
    if path is None:
        yield {}, lambda *_: None
        return
    known = finished(path)
    with _LOG.appending(path) as append:

        def add(search: str, shard: int, count: int) -> None:
            append({"format": FORMAT, "search": search, "shard": shard, "count": digits(count)})

        yield known, add
