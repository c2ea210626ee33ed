"""How set-up, wherever it is done, reaches the timeout and the progress bar of the call that it serves."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")
_listener: ContextVar[Callable[[], object] | None] = ContextVar("listener", default=None)


@contextmanager
def polled_by(listener: Callable[[], object]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def poll() -> None:
    """Call this between steps of a long loop. It may raise."""
    if (listener := _listener.get()) is not None:
        listener()


def polled(items: Iterable[_T]) -> Iterator[_T]:
    """The items, with a `poll` now and then, for a loop whose steps are short."""
    for count, item in enumerate(items, 1):
        if count % 256 == 0:
            poll()
        yield item
