"""Read a file as text, and tell the user what had to be interpreted."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from tilesat import limits
from tilesat.errors import InputError
from tilesat.files import StrPath

_CHUNK = 1 << 20


class InputWarning(UserWarning):
    """The input was read, but part of it was skipped or had to be interpreted."""


def note(message: str) -> None:
    """Tell the user how something was read. The command prints this on standard error."""
    warnings.warn(message, InputWarning, stacklevel=2)


def name_of(path: StrPath) -> str:
    """Return what messages call a file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def shortened(text: str, width: int = 40) -> str:
    """Return a text cut to a length that suits a message."""
    return text if len(text) <= width else text[: width - 3] + "..."


def read_text(path: StrPath, watch: Callable[[bytes], None] = lambda chunk: None) -> str:
    """Return the text of a file, or of standard input for ``-``. See `read_bytes` and `decode`."""
    text = decode(read_bytes(path, watch))
    if "\0" in text:
        raise InputError(
            f"{name_of(path)} is not a text file, or is UTF-16 without a byte-order mark: "
            "save it as UTF-8"
        )
    return text


def read_bytes(path: StrPath, watch: Callable[[bytes], None] = lambda chunk: None) -> bytes:
    """Return a file's content, unpacked if it is compressed. ``watch`` may refuse it midway."""
    from xopen import xopen

    name, data, verb = name_of(path), io.BytesIO(), "read"
    try:
        with _opened(path) as raw:
            stream = xopen(raw, "rb", threads=0)
            verb = "read" if stream is raw else "unpack"
            while chunk := stream.read(_CHUNK):
                watch(chunk)
                data.write(chunk)
                limits.enforce("file_bytes", data.tell(), f"the number of bytes in {name}")
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each compression library has error classes of its own.
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot {verb} {shortened(name, 200)}: {cause}") from None
    return data.getvalue()


def _opened(path: StrPath) -> AbstractContextManager[BinaryIO]:
    """Open a file without its name, so that its content alone says how it is compressed."""
    if os.fspath(path) != "-":
        return os.fdopen(os.open(path, os.O_RDONLY), "rb")
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return nullcontext(getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode()))


def decode(data: bytes) -> str:
    r"""Return bytes as text: by their byte-order mark, or else as UTF-8 or Windows-1252.

    >>> decode("#.\r\n##".encode("utf-16"))
    '#.\n##'
    """
    from bs4 import UnicodeDammit

    return unified(
        UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    )


def unified(text: str) -> str:
    """Return a text without byte-order mark, carriage returns or the end-of-file mark of DOS."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")
