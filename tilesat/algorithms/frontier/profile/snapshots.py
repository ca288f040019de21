"""The layers of a long count, in files beside its checkpoint."""

import glob
import zipfile
from pathlib import Path

import numpy as np

from tilesat.algorithms.frontier.profile.layer import Layer
from tilesat.errors import InputError
from tilesat.files import replacing
from tilesat.runtime import clock

FORMAT = 1
#: Writing takes at most one part in so many of the time.
_PARTS = 10


class Snapshots:
    """The latest layer of each leg of a count, as ``CHECKPOINT.SEARCH.LEG.npz``."""

    def __init__(self, checkpoint: str | None, search: str, interval: float) -> None:
        self._stem = checkpoint and Path(f"{checkpoint}.{search}")
        self._search, self._interval = search, interval
        self._due = self._first_due = clock.now() + interval
        self._remove(".{}.*.part")  # A kill leaves the draft behind.

    def _path(self, leg: str) -> Path:
        return Path(f"{self._stem}.{leg}.npz")

    def load(self, leg: str) -> tuple[Layer, int] | None:
        """Return a leg's latest layer, and the steps that led to it."""
        if not (self._stem and (path := self._path(leg)).exists()):
            return None
        try:
            with np.load(path) as saved:
                if (saved["format"], saved["search"]) == (FORMAT, self._search):
                    return Layer(saved["keys"], saved["values"]), int(saved["step"])
        except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
            pass
        raise InputError(
            f"{path} is damaged, or is no layer of format {FORMAT}; delete it to go on"
        )

    def offer(self, leg: str, layer: Layer, step: int, last: bool) -> None:
        """Keep a layer if one is due. The ``last`` of a leg is due once any other has been."""
        if self._stem and (began := clock.now()) >= (self._first_due if last else self._due):
            with replacing(self._path(leg)) as stream:
                np.savez(stream, format=FORMAT, search=self._search, step=step, **layer._asdict())
            pause = max(self._interval, _PARTS * (clock.now() - began))
            self._due = clock.now() + (self._interval and pause)

    def clear(self) -> None:
        """Delete the layers of a count that has ended."""
        self._remove("{}.*.npz")

    def _remove(self, pattern: str) -> None:
        if self._stem:
            for path in self._stem.parent.glob(pattern.format(glob.escape(self._stem.name))):
                path.unlink(missing_ok=True)
