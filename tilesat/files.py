"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tilesat.errors import InputError

StrPath = str | os.PathLike[str]
COMPRESSIONS = ("gz", "xz", "bz2", "zst")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of ``path`` once the block has succeeded."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # A device or pipe cannot be renamed over.
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_file(path: StrPath, content: str | bytes, compress: bool = False) -> None:
    """Write text (as UTF-8) or bytes atomically. ``compress`` honours an ending such as ``.gz``."""
    data = content.encode() if isinstance(content, str) else content
    ending: Any = Path(path).suffix[1:]
    with replacing(path) as stream:
        if compress and ending in COMPRESSIONS:
            from xopen import xopen

            with xopen(stream, "wb", threads=0, format=ending) as packing:
                packing.write(data)
        else:
            stream.write(data)
