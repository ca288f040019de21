"""The finished shards of long counts, as JSON Lines that are only ever appended to."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tilesat.algorithms.search.tree import Tree
from tilesat.errors import InputError
from tilesat.runtime.json_lines import Log

FORMAT = 1


def fingerprint(tree: Tree, depth: int, shards: int) -> str:
    """Return a name for one way of cutting up one search."""
    cover = tree.cover
    content = hashlib.sha256(f"{tree.revision} {depth} {shards}".encode())
    content.update(f" {cover.n_items} {len(cover.multiplicity)} {len(cover.most)}".encode())
    for array in (
        cover.start,
        cover.items,
        cover.multiplicity,
        cover.amount,
        cover.least,
        cover.most,
    ):
        content.update(array.astype("<i8").tobytes())
    return content.hexdigest()[:32]


def _checked(entry: Any) -> tuple[tuple[str, int], int]:
    match entry:
        case {"format": 1, "search": str(search), "shard": int(shard), "count": str(count)} if (
            count.isdecimal()
        ):
            return (search, shard), int(count)
    raise InputError(f"not a checkpoint of format {FORMAT}")


_LOG = Log(f'{{"format": {FORMAT}, "search": "', _checked)


@contextmanager
def checkpoint(
    path: str | None,
) -> Iterator[tuple[dict[tuple[str, int], int], Callable[[str, int, int], None]]]:
    """Yield the counts by (fingerprint, shard), and a function that adds one to the file."""
    if path is None:
        yield {}, lambda *_: None
        return
    known = dict(_LOG.read(path)[0]) if Path(path).is_file() else {}
    with _LOG.appending(path) as append:

        def add(search: str, shard: int, count: int) -> None:
            append({"format": FORMAT, "search": search, "shard": shard, "count": str(count)})

        yield known, add
