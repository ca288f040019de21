"""Put instances into a folder and its manifest, without losing anything that is there."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Self

from tilesat.errors import InputError
from tilesat.files import StrPath, write_file, writing
from tilesat.formats.instance_file import dumps
from tilesat.formats.load import load
from tilesat.generators.manifest import Entry, read_manifest, update_manifest
from tilesat.model import Instance

#: The least pause, in seconds, between two writings of the manifest.
_LEAST_PAUSE = 1.0
#: The pause is also at least so many times as long as the last writing took, so that a large
#: manifest takes only a small share of the time.
_PAUSE_FACTOR = 10
#: An error names at most so many files.
_MOST_NAMED = 5


class Folder:
    """A folder that instances are added to, within a ``with`` block.

    Each file is written at once, and the manifest follows within seconds and when the block ends.
    A file that is there already is never replaced. If it holds another instance, the block ends
    with an error that names it.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        #: The entries of the manifest, by the names of their files.
        self.entries = {entry.path.name: entry for entry in read_manifest(path)}
        #: The entries that the manifest on disk still lacks.
        self._unlisted: list[Entry] = []
        #: The names of the files that hold another instance than the one to be added.
        self._clashing: list[str] = []
        #: When the manifest is next due to be written.
        self._manifest_due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._update_manifest()
        if self._clashing and error_type is None:
            named = ", ".join(self._clashing[:_MOST_NAMED])
            if len(self._clashing) > _MOST_NAMED:
                named += f" and {len(self._clashing) - _MOST_NAMED:,} more"
            raise InputError(
                f"{self.path} holds other instances as {named}, which are left as they are; "
                "rename or delete them to have them written anew"
            )

    def add(self, instance: Instance, entry: Entry) -> bool:
        """Add an instance under the name in its entry. Say whether the folder holds it now."""
        if not self._store(dumps(instance).encode(), entry):
            return False
        self._list(entry)
        return True

    def copy(self, original: Entry) -> None:
        """Add an instance of another folder, with its evidence."""
        entry = replace(original, path=self.path / original.path.name, evidence=None)
        if not self._store(original.path.read_bytes(), entry):
            return
        if original.evidence and not self._has_evidence(entry):
            evidence = self.path / original.evidence.name
            content = original.evidence.read_bytes()
            if not evidence.exists():
                write_file(evidence, content)
            if evidence.read_bytes() == content:
                entry = replace(entry, evidence=evidence)
        self._list(entry)

    def _store(self, content: bytes, entry: Entry) -> bool:
        """Write an instance's file unless it exists. Say whether it holds that instance."""
        if not entry.path.exists():
            with writing(self.path):
                self.path.mkdir(parents=True, exist_ok=True)
            write_file(entry.path, content)
        elif entry.path.read_bytes() != content and _digest_of(entry.path) != entry.digest:
            self._clashing.append(entry.path.name)
            return False
        return True

    def _listed(self, entry: Entry) -> Entry | None:
        """Return what the manifest says about the same instance in the same file."""
        listed = self.entries.get(entry.path.name)
        return listed if listed and listed.digest == entry.digest else None

    def _has_evidence(self, entry: Entry) -> bool:
        listed = self._listed(entry)
        return listed is not None and listed.has_evidence

    def _list(self, entry: Entry) -> None:
        """Put an entry into the manifest, which is written if it is due."""
        listed = self._listed(entry)
        if listed:
            entry = _merged(listed, entry)
        if entry != listed:
            self.entries[entry.path.name] = entry
            self._unlisted.append(entry)
        if time.monotonic() >= self._manifest_due:
            self._update_manifest()

    def _update_manifest(self) -> None:
        if not self._unlisted:
            return
        began = time.monotonic()
        merged = update_manifest(self.path, self._unlisted)
        self.entries = {entry.path.name: entry for entry in merged}
        self._unlisted = []
        ended = time.monotonic()
        self._manifest_due = ended + max(_LEAST_PAUSE, _PAUSE_FACTOR * (ended - began))


def _digest_of(path: Path) -> str | None:
    try:
        return load(path).digest
    except InputError:
        return None


def _merged(listed: Entry, new: Entry) -> Entry:
    """Return an entry with all that is listed, and what a new one of the same instance adds."""
    if listed.status == "open":
        listed = replace(listed, status=new.status, known_by=new.known_by)
    if listed.count is None and listed.status == new.status:
        listed = replace(listed, count=new.count)
    if new.evidence and listed.status == new.status:
        listed = replace(listed, evidence=new.evidence)
    if new.conflicts is not None:
        listed = replace(listed, conflicts=new.conflicts)
    return listed
