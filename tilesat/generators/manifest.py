"""``manifest.json``: the instance files of a folder, each with its answer and how that is known."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

from tilesat.errors import InputError
from tilesat.files import StrPath, write_file
from tilesat.formats import strict_json
from tilesat.formats.text import read_text
from tilesat.generators.family import Status
from tilesat.model.arguments import check_fields, settle
from tilesat.model.results import digits

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Entry:
    """One instance file. ``digest`` is its `Instance.digest`; ``count`` is of its tilings."""

    path: Path
    digest: str
    family: str
    status: Status
    known_by: str = ""
    count: int | None = None

    def __post_init__(self) -> None:
        settle(self, path=Path(self.path) if isinstance(self.path, str) else self.path)
        check_fields(self)

    @property
    def name(self) -> str:
        """The file's name without its ending."""
        return self.path.stem

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self) -> dict[str, str]:
        """Return the entry as the manifest holds it."""
        fields = {"file": self.path.name, "digest": self.digest, "family": self.family}
        count = {} if self.count is None else {"count": digits(self.count)}
        return {**fields, "status": self.status, **count, "known_by": self.known_by}


def read_manifest(folder: StrPath) -> list[Entry]:
    """Return the entries of a folder's manifest, or none if it has no manifest."""
    path = Path(folder, MANIFEST)
    if not path.exists():
        return []
    text = read_text(path)
    try:
        document = strict_json.fields(
            strict_json.parse(text), "a manifest", ("format", "instances")
        )
        if document["format"] != 1:
            raise strict_json.wrong(document["format"], "format", "1")
        rows = strict_json.items(document["instances"], "instances")
        return [_entry(row, path.parent, f"instances[{i}]") for i, row in enumerate(rows)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_manifest(folder: StrPath, entries: Iterable[Entry]) -> None:
    """Write a folder's manifest, one entry a line."""
    rows = ",\n".join(f"  {json.dumps(entry.to_json())}" for entry in entries)
    write_file(Path(folder, MANIFEST), f'{{"format": 1, "instances": [\n{rows}\n]}}\n')


def _entry(row: Any, folder: Path, where: str) -> Entry:
    strict_json.fields(row, where, ("file", "digest", "status"), ("family", "count", "known_by"))
    for key, value in row.items():
        strict_json.string(value, f"{where}.{key}")
    if row["status"] not in get_args(Status):
        raise strict_json.wrong(row["status"], f"{where}.status", "tileable, untileable or open")
    if not re.fullmatch("[0-9]+", row.get("count", "0")):
        raise strict_json.wrong(row["count"], f"{where}.count", "a decimal string")
    return Entry(
        folder / row["file"],
        row["digest"],
        row.get("family", ""),
        row["status"],
        row.get("known_by", ""),
        int(Decimal(row["count"])) if "count" in row else None,
    )
