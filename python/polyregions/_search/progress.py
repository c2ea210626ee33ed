"""Progress bars, which cost a short search nothing."""

import atexit
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from .probes import Prober, mean_and_error
from .tree import Tree

DELAY = 1.0  # seconds before a bar appears

_SHARE = 0.05  # of one thread's time, for estimating the total
_HEAD_START = 0.1  # seconds of estimating that come at once, so that the bar soon has a total
_ENOUGH_PROBES = 1000
_LARGEST_TOTAL = 10**24  # tqdm has no name for more
_HOUR = 3600
_TIME_TO_JUDGE = 5.0  # seconds of searching, after which its speed and its total are roughly known


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    if "ipykernel" in sys.modules and hasattr(sys.stderr, "pub_thread"):
        return True
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False


def _in_words(hours: float) -> str:
    for unit, size, most in (("hours", 1, 48), ("days", 24, 730), ("years", 24 * 365, 100)):
        if hours < most * size:
            return f"roughly {hours / size:.0f} {unit}"
    return "centuries"


class Bar:
    """A tqdm bar on standard error that appears after `DELAY` seconds, and is erased at the end."""

    def __init__(self, wanted: bool | None, unit: str) -> None:
        self.total: int | None = None
        self._wanted = (_is_watched() if wanted is None else wanted) and sys.stderr is not None
        self._unit = unit
        self._start = time.time()  # tqdm's clock
        self._first: int | None = None
        self._tqdm: Any = None
        self._set_up: Any = None
        self._has_warned = False

    def close(self) -> None:
        if self._tqdm is not None:
            self._tqdm.close()

    @property
    def visible(self) -> bool:
        return self._tqdm is not None

    def show(self, done: int) -> None:
        if self._first is None:
            self._first = done  # a resumed search starts above zero, which must not count as speed
        if self._tqdm is None:
            if not self._wanted or time.time() - self._start < DELAY:
                return
            self._tqdm = self._open(self._first)
        # An estimate can be overtaken, and a full bar would say that the search has ended.
        is_shown = self.total and self.total < _LARGEST_TOTAL
        self._tqdm.total = max(self.total or 0, done + done // 100) if is_shown else None
        self._tqdm.update(done - self._tqdm.n)

    def show_caption(self, text: str) -> None:
        self._tqdm.set_postfix_str(text, refresh=False)

    def warn_if_long(self, done: int, advice: str) -> None:
        """Say once, in a line that stays, that what is left will take hours."""
        elapsed, gained = time.time() - self._start, done - (self._first or 0)
        if self._tqdm is None or self._has_warned or not self.total or not gained or elapsed < _TIME_TO_JUDGE:
            return
        hours = min((self.total - done) // gained, _LARGEST_TOTAL) * elapsed / _HOUR
        if hours >= 1.5:
            self._has_warned = True
            self._tqdm.write(f"At this speed the search will take {_in_words(hours)}. {advice}", sys.stderr)

    def show_set_up(self) -> None:
        """Show the time that passes before there is anything to count."""
        if self._wanted and time.time() - self._start >= DELAY:
            if self._set_up is None:
                self._set_up = self._open(0, "setting up [{elapsed}]")
            self._set_up.update(0)

    def end_set_up(self) -> None:
        if self._set_up is not None:
            self._set_up.close()
            self._set_up = None

    def _open(self, initial: int, text: str | None = None) -> Any:
        from tqdm import tqdm

        class Threadless(tqdm):  # type: ignore[type-arg]
            monitor_interval = 0  # or a thread would outlive the search, and make a later fork unsafe

        bar = Threadless(
            initial=initial,
            bar_format=text,
            unit=self._unit,
            unit_scale=True,
            file=sys.stderr,
            leave=False,
            dynamic_ncols=True,
            miniters=0,
            smoothing=0,
            delay=DELAY,
        )
        bar.start_t = bar.last_print_t = self._start
        return bar


class Forecast:
    """Keeps a bar's total up to date by probing the search tree, on a thread that mostly sleeps."""

    def __init__(self, bar: Bar, tree: Callable[[], Tree]) -> None:
        self._bar = bar
        self._tree = tree
        self._stopping = threading.Event()
        self._start = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="polyregions forecast", daemon=True)
        self._thread.start()
        atexit.register(self.stop)  # a lazy search may never be closed, and must not outlive the interpreter

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._stopping.set()
        if threading.current_thread() is not self._thread:  # where the garbage collector may close a search
            self._thread.join()

    def _run(self) -> None:
        with suppress(CancelledError, MemoryError):
            prober = Prober(self._tree(), 0, self._rest)
            logarithms = []
            for index in range(_ENOUGH_PROBES):
                logarithms.append(prober.draw(index).log2_regions)
                self._bar.total = round(mean_and_error(logarithms)[0])

    def _rest(self) -> None:
        earned_at = self._start + (time.thread_time() - _HEAD_START) / _SHARE
        if self._stopping.wait(max(0, earned_at - time.monotonic())):
            raise CancelledError
