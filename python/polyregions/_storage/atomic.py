"""Writing a file so that a reader sees the old contents or the new, and never a part."""

import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from .._base.errors import InvalidInputError

PathLike: TypeAlias = str | os.PathLike[str]

_MOST_LINKS = 40  # in a chain, as Linux allows


def checked_path(path: PathLike, of: str = "a file") -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidInputError(f"expected the path of {of}, not {type(path).__name__}")
    return Path(path)


def atomic_write(path: PathLike) -> AbstractContextManager[BinaryIO]:
    """Give a binary file that replaces `path` when the block ends without an error.

    A symbolic link is written through, and an existing file keeps its permissions. A stream is never
    replaced: the contents are added to it.
    """
    return _adding(path) if is_stream(path) else _replacing(path)


def is_stream(path: PathLike) -> bool:
    """Whether it is a pipe, a device, or a name such as /dev/stdout for something that is open already."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def _descriptor(path: PathLike) -> int | None:
    """The links are followed one by one, since the last leads on to the file behind the descriptor."""
    link, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == descriptors:
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def _adding(path: PathLike) -> Iterator[BinaryIO]:
    contents = io.BytesIO()
    yield contents
    if (descriptor := _descriptor(path)) is not None:
        sys.stdout.flush()  # what was printed comes first
    # Opened again by its name, a descriptor would get a position of its own, and be written over.
    with open(path, "ab") if descriptor is None else open(descriptor, "wb", closefd=False) as file:
        file.write(contents.getbuffer())


@contextmanager
def _replacing(path: PathLike) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == str(draft):  # the caller has never heard of the draft
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
