"""Read files in any common compression and text encoding, and write files atomically."""

import errno
import io
import os
import secrets
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tilesat import guard, limits
from tilesat.errors import InputError, shortened

StrPath = str | os.PathLike[str]
#: The endings of compressed files.
COMPRESSIONS = ("gz", "xz", "bz2", "zst")
#: So many bytes are read at a time.
_CHUNK = 1 << 20
#: A *draft* is the temporary file that `replacing` writes. Its name has at most so many bytes of
#: the target's name, so that with its prefix and suffix it stays within the usual limit of 255.
_DRAFT_STEM = 230


def name_of(path: StrPath) -> str:
    """Return what messages call a file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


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
    """Return a file's content, unpacked if it is compressed.

    ``watch`` is called with each chunk as it is read, and may raise `InputError` to stop early.
    """
    from xopen import xopen

    name = name_of(path)
    data = io.BytesIO()
    verb = "read"
    try:
        with _opened(path) as raw:
            with suppress(io.UnsupportedOperation):  # A stream in memory is no file.
                guard.note_input(os.fstat(raw.fileno()))
            stream = xopen(raw, "rb", threads=0)
            if stream is not raw:  # xopen wraps only a compressed stream.
                verb = "unpack"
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
    """Open a file by descriptor, so that xopen judges its compression by content, not by name."""
    if os.fspath(path) != "-":
        return os.fdopen(os.open(path, os.O_RDONLY), "rb")
    if sys.stdin is None:
        raise InputError("standard input is closed")
    if hasattr(sys.stdin, "buffer"):
        return nullcontext(sys.stdin.buffer)
    return io.BytesIO(sys.stdin.read().encode())


def decode(data: bytes) -> str:
    r"""Return bytes as text: by their byte-order mark, or else as UTF-8 or Windows-1252.

    >>> decode("#.\r\n##".encode("utf-16"))
    '#.\n##'
    """
    from bs4 import UnicodeDammit

    if not data:  # The library would log that it could not decode them.
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return with_unix_line_ends(text or "")


def with_unix_line_ends(text: str) -> str:
    """Return a text with Unix line ends, and without byte-order mark or DOS's end-of-file mark."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Turn a failure to write into an error that names the file."""
    try:
        yield
    except BrokenPipeError:  # The reader has gone, as `head` does: that is no fault of the input.
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of ``path`` once the block has succeeded.

    The stream is a draft beside ``path``, which is then renamed. A file that is replaced keeps its
    permissions, and a read-only file is refused, though the rename would succeed.
    """
    guard.check_output(path)
    target = Path(path)
    with writing(path):
        if target.exists() and not target.is_file():  # A device or pipe cannot be renamed over.
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        stem = os.fsencode(target.name)[:_DRAFT_STEM].decode(errors="ignore")
        draft = target.with_name(f".{stem}.{secrets.token_hex(4)}.part")
        try:
            with _draft_for(target, draft) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _draft_for(target: Path, draft: Path) -> BinaryIO:
    """Create the draft with the mode, and if possible the owner and group, of the target."""
    if not target.exists():
        return draft.open("xb")
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    old = target.stat()
    handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with suppress(OSError):  # The group comes first, since any of its members may set it.
        os.fchown(handle, -1, old.st_gid)
    with suppress(OSError):  # Only root can give a file to another user.
        os.fchown(handle, old.st_uid, old.st_gid)
    with suppress(PermissionError):  # Some file systems have no modes.
        os.fchmod(handle, stat.S_IMODE(old.st_mode))
    return os.fdopen(handle, "wb")


def write_file(path: StrPath, content: str | bytes | Iterable[str], compress: bool = False) -> None:
    """Write bytes, a text, or the chunks of a text atomically. Text is written as UTF-8.

    ``compress`` honours an ending such as ``.gz``.
    """
    chunks = [content] if isinstance(content, str | bytes) else content
    data = (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
    ending: Any = Path(path).suffix[1:].lower()
    with replacing(path) as stream:
        if compress and ending in COMPRESSIONS:
            from xopen import xopen

            with xopen(stream, "wb", threads=0, format=ending) as packing:
                packing.writelines(data)
        else:
            stream.writelines(data)
