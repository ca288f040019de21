"""``manifest.json``: the instance files of a folder, each with its answer and how that is known."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from tilesat.arguments import check_fields, settle
from tilesat.errors import InputError
from tilesat.files import StrPath, read_text, write_file
from tilesat.formats import schema
from tilesat.generators.family import Status
from tilesat.guard import unguarded
from tilesat.model import Instance, digits

MANIFEST = "manifest.json"
#: How the name of an instance's evidence ends, apart from compression.
EVIDENCE = ".evidence.json"


@dataclass(frozen=True)
class Entry:
    """One instance file. ``digest`` is its `Instance.digest`; ``count`` is of its tilings.

    ``evidence`` is a file beside it that `verify` takes: a tiling, or a certificate. `curate`
    notes the ``conflicts`` by which it chose the instance.
    """

    path: Path
    digest: str
    family: str
    status: Status
    known_by: str = ""
    count: int | None = None
    evidence: Path | None = None
    conflicts: int | None = None

    def __post_init__(self) -> None:
        for field in ("path", "evidence"):
            value = getattr(self, field)
            if isinstance(value, str):
                settle(self, **{field: Path(value)})
        check_fields(self)

    @property
    def name(self) -> str:
        """The file's name without its ending."""
        return self.path.stem

    @property
    def has_evidence(self) -> bool:
        """Whether it names evidence that is there."""
        return self.evidence is not None and self.evidence.is_file()

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self) -> dict[str, Any]:
        """Return the entry as the manifest holds it."""
        row: dict[str, Any] = {
            "file": self.path.name,
            "digest": self.digest,
            "family": self.family,
            "status": self.status,
        }
        if self.count is not None:
            row["count"] = digits(self.count)
        row["known_by"] = self.known_by
        if self.evidence is not None:
            row["evidence"] = self.evidence.name
        if self.conflicts is not None:
            row["conflicts"] = self.conflicts
        return row


class _Row(schema.Schema):
    file: str
    digest: str
    status: Status
    family: str = ""
    count: Annotated[str, Meta(pattern="^[0-9]+$")] = ""
    known_by: str = ""
    evidence: str = ""
    conflicts: int | None = None


class _Manifest(schema.Schema):
    format: int
    instances: list[_Row]


def read_manifest(folder: StrPath) -> list[Entry]:
    """Return the entries of a folder's manifest, or none if it has no manifest."""
    path = Path(folder, MANIFEST)
    if not path.exists():
        return []
    text = read_text(path)
    try:
        manifest = schema.conform(schema.parse(text), _Manifest, "a manifest")
        if manifest.format != 1:
            raise InputError(f"format must be 1, not {manifest.format}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return [_entry_from(row, path.parent) for row in manifest.instances]


def _entry_from(row: _Row, folder: Path) -> Entry:
    return Entry(
        path=folder / row.file,
        digest=row.digest,
        family=row.family,
        status=row.status,
        known_by=row.known_by,
        # `int` alone refuses a text of more than 4,300 digits.
        count=int(Decimal(row.count)) if row.count else None,
        evidence=folder / row.evidence if row.evidence else None,
        conflicts=row.conflicts,
    )


def write_manifest(folder: StrPath, entries: Iterable[Entry]) -> None:
    """Write a folder's manifest."""
    rows = [entry.to_json() for entry in entries]
    # The guard against overwriting an input is off: a manifest is read in order to be updated.
    with unguarded():
        write_file(Path(folder, MANIFEST), schema.dumps({"format": 1, "instances": rows}))


def update_manifest(folder: StrPath, entries: Iterable[Entry]) -> list[Entry]:
    """Add some entries to a folder's manifest, each in place of any for its file. Return all."""
    new = list(entries)
    with _locked(folder):
        by_file = {entry.path.name: entry for entry in [*read_manifest(folder), *new]}
        write_manifest(folder, by_file.values())
    return list(by_file.values())


@contextmanager
def _locked(folder: StrPath) -> Iterator[None]:
    """Take turns with other commands that fill a folder, so that none drops another's entries."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # A file system without locks still serves one command.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def entry_for(path: Path, instance: Instance) -> Entry:
    """Return the entry of an instance that has just been generated."""
    meta = instance.meta
    return Entry(
        path,
        instance.digest,
        family=meta["family"],
        status=meta.get("status", "open"),
        known_by=meta.get("known_by", ""),
    )
