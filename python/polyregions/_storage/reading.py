"""Reading a file within limits, which are far above real use, and docs/formats.md lists them."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .._base.errors import FormatError, InvalidInputError, UnsupportedError
from .atomic import PathLike, checked_path

MAX_TEXT_BYTES = 2**28
MAX_BINARY_BYTES = 2**31
MAX_UNPACKED_BYTES = 2**31  # of all arrays together, with at least 8 bytes for each number
MAX_NESTING = 16
MAX_SPARSE_COLUMNS = 2**24
MAX_EXPANDED_ENTRIES = 2**27  # of all runs and all outputs of convolutions together
MAX_EXPONENT_SUM = 10**7  # over all quoted numbers, since "1e9999" takes far more memory than text


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FormatError(f"{what} is {size:,}, over the limit of {limit:,}")


def read_bytes(path: PathLike, limit: int = MAX_BINARY_BYTES) -> bytes:
    """The contents of a file, which is refused unread if it is too large. A .gz file is unpacked."""
    what = f"{os.fspath(path)}: the size in bytes"
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_size(size, limit, what)
        data = file.read(size or limit + 1)  # a pipe or a device claims to be empty
    check_size(len(data), limit, what)
    return _unpacked(data, limit, path) if _is_gzipped(path) else data


def _is_gzipped(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def _unpacked(data: bytes, limit: int, path: PathLike) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            if file.seek(limit + 1) > limit:  # which keeps nothing; the size that a file states may be false
                raise FormatError(f"{os.fspath(path)}: unpacked, it is over the limit of {limit:,} bytes")
        return gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"{os.fspath(path)}: it is not a whole gzip file: {error}") from None


def format_suffix(path: PathLike) -> str:
    """The suffix that names the format of a file to read, in lower case: the last, or the one before .gz."""
    return Path(Path(path).stem if _is_gzipped(path) else path).suffix.lower()


def read_text(path: PathLike) -> str:
    """A UTF-8 file, without its byte-order mark and with every line end as a newline."""
    try:
        text = read_bytes(path, MAX_TEXT_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{os.fspath(path)}: line {line} is not UTF-8 text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def checked_suffix(
    path: PathLike,
    known: tuple[str, ...],
    action: str,
    hints: Mapping[str, str] = {},
    *,
    gzipped: bool = False,
) -> str:
    """The suffix in lower case, if it is known. `hints` has advice for some that are not.

    With `gzipped`, .gz may follow it.
    """
    last = checked_path(path).suffix.lower()
    suffix = (gzipped and format_suffix(path)) or last
    if suffix not in known:
        found = f"a {suffix} file" if suffix else "a file with no suffix"
        message = f"{os.fspath(path)}: cannot {action} {found}; use {', '.join(known[:-1])} or {known[-1]}"
        raise FormatError(f"{message}. {hints[suffix]}" if suffix in hints else message)
    return suffix


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the name of the file before whatever is wrong with it."""
    try:
        yield
    except UnsupportedError as error:
        raise UnsupportedError(f"{os.fspath(path)}: {error}") from None
    except (FormatError, InvalidInputError) as error:
        raise FormatError(f"{os.fspath(path)}: {error}") from None
