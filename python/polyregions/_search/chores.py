"""The timeout, the progress bar and the threads of a call that walks no tree."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from .._base.errors import TimeLimitError
from .._base.polling import PolledBy, poll
from .monitor import Monitor
from .options import Options
from .progress import Bar
from .threads import Threads


class Chores:
    """Inside `watched`, each `poll` checks the time and shows the progress, and NumPy gives no warnings."""

    def __init__(self, options: Options, unit: str = "") -> None:
        self._monitor, self._bar = Monitor(options), Bar(options.progress, unit)
        self._done: Callable[[], int] = lambda: 0

    @contextmanager
    def watched(self) -> Iterator["Chores"]:
        with closing(self._bar), PolledBy(self._listen), np.errstate(all="ignore"):
            yield self

    def count(self, total: int | None, done: Callable[[], int]) -> None:
        """Say what the bar shows from now on."""
        self._bar.total, self._done = total, done

    def _listen(self) -> None:
        self._bar.show(self._done())
        if self._monitor.seconds_left <= 0:
            raise TimeLimitError(f"stopped by the timeout of {self._monitor.options.timeout:g} s")

    def map(self, task: Callable[[Any], object], items: Iterable[Any]) -> None:
        """Do a task for each item, on threads."""
        left = list(items)[::-1]
        threads = min(self._monitor.options.thread_count, len(left))

        def work(listener: Callable[[], object]) -> None:
            with PolledBy(listener), np.errstate(all="ignore"):
                while True:
                    poll()
                    try:
                        item = left.pop()
                    except IndexError:
                        return
                    task(item)

        if threads <= 1:
            return work(self._listen)
        with Threads[None]() as pool:
            pool.run_all(work, [pool.poll] * threads, lambda _: poll())
