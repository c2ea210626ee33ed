"""How set-up, wherever it is done, reaches the timeout and the progress bar of the call that it serves."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")
_listener: ContextVar[Callable[[], object] | None] = ContextVar("listener", default=None)


class PolledBy:
    """Inside ``with``, each `poll` calls the listener."""

    def __init__(self, listener: Callable[[], object]) -> None:
        self._listener = listener

    def __enter__(self) -> None:
        self._token = _listener.set(self._listener)

    def __exit__(self, *exception: object) -> None:
        _listener.reset(self._token)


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
