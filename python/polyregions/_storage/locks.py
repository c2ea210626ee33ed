"""Keeping two writers from one place. The system frees a lock when its process dies."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_held: dict[tuple[int, str], object] = {}  # the system's locks do not exclude the threads of one process


@contextmanager
def holding(path: Path, refusal: Exception) -> Iterator[None]:
    """Hold a file by a POSIX lock on a hidden one beside it, which NFS honours and forks do not inherit."""
    from fasteners import InterProcessLock  # type: ignore[import-untyped]

    hidden = path.with_name(f".{path.name[:240]}.lock")
    key, token = (os.getpid(), os.path.realpath(hidden)), object()
    if _held.setdefault(key, token) is not token:
        raise refusal
    with ExitStack() as stack:
        stack.callback(_held.pop, key)
        try:
            file = stack.enter_context(open(hidden, "ab"))  # fasteners would make a missing folder
            lock = InterProcessLock(hidden)
            stack.callback(lambda: lock.lockfile and lock.lockfile.close())  # which unlocks it
            is_locked = lock.acquire(blocking=False)
        except OSError as error:  # the caller has never heard of the hidden file
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        except threading.ThreadError as error:
            advice = "It cannot be locked; choose a place on a file system with POSIX locks"
            raise OSError(errno.ENOLCK, advice, os.fspath(path)) from error
        # A holder that was still there a moment ago may have removed the file.
        if not (is_locked and hidden.exists() and os.path.samestat(os.fstat(file.fileno()), hidden.stat())):
            raise refusal
        stack.callback(hidden.unlink, missing_ok=True)
        yield
