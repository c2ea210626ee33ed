"""Watching over a search: its timeout, its limit and its progress bar."""

import math
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from .._base.errors import RegionLimitError, TimeLimitError
from .._base.polling import PolledBy
from .options import Options
from .progress import Bar, Forecast
from .tree import Tree

_SHORT_SET_UP = 0.25  # seconds; it is let finish, so that a search with a tiny timeout still gets somewhere
_ADVICE = "A smaller domain, a Slice or estimate_regions is quicker; a checkpoint lets you stop and go on."


class Monitor:
    """Holds a search to its timeout and its limit. Inside ``with``, it also shows a long search's progress.

    `tree` gives the tree whose leaves the search will visit, for the bar's total. Only a long search calls
    it. Leave it out if the search visits just a part of the tree.
    """

    def __init__(self, options: Options, tree: Callable[[], Tree] | None = None) -> None:
        self.options = options
        self._tree = tree
        self.clock = options.clock  # that the timeout runs on
        self._bar: Bar | None = None
        self._forecast: Forecast | None = None
        self._is_terminated = False

    def __enter__(self) -> Self:
        self._bar = Bar(self.options.progress, unit=" regions")
        return self

    def __exit__(self, *exception: object) -> None:
        if self._forecast is not None:
            self._forecast.stop()
        if self._bar is not None:
            self._bar.close()
        self._bar = self._forecast = None

    @contextmanager
    def setting_up(self, regions: int = 0) -> Iterator[None]:
        """Hold set-up to the timeout, and show it if it is long. `regions` were found by earlier calls."""
        bar = self._bar or Bar(self.options.progress, unit="")

        def listen() -> None:
            bar.show_set_up()
            self.check_set_up(regions)

        try:
            with PolledBy(listen):
                yield
        finally:
            bar.end_set_up()

    def check_set_up(self, regions: int = 0) -> None:
        if self.seconds_left <= 0 and self.clock.seconds > _SHORT_SET_UP:
            raise TimeLimitError(
                f"stopped by the timeout of {self.options.timeout:g} s, while setting up", regions
            )

    @contextmanager
    def putting_off_sigterm(self) -> Iterator[None]:
        """Let SIGTERM end the search as a timeout would, and take its usual effect after the block."""
        usual = signal.getsignal(signal.SIGTERM)
        if usual in (None, signal.SIG_IGN) or threading.current_thread() is not threading.main_thread():
            yield
            return
        process = os.getpid()

        def note(*_: object) -> None:
            self._is_terminated = True
            if os.getpid() != process:  # a pool has forked a worker meanwhile
                deliver()

        def deliver() -> None:
            signal.signal(signal.SIGTERM, usual)
            if self._is_terminated:
                self._is_terminated = False
                signal.raise_signal(signal.SIGTERM)

        signal.signal(signal.SIGTERM, note)
        try:
            yield
        finally:
            deliver()

    @property
    def seconds_left(self) -> float:
        return math.inf if self.options.timeout is None else self.options.timeout - self.clock.seconds

    def regions_left(self, regions: int) -> int | None:
        """How many more the limit allows."""
        return None if self.options.limit is None else int(self.options.limit) - regions

    def allows(self, regions: int) -> bool:
        """Whether the search is within both its timeout and its limit."""
        return self.in_time(regions) and (self.options.limit is None or regions <= self.options.limit)

    def in_time(self, regions: int) -> bool:
        """Called every few tens of milliseconds with the regions so far."""
        if self._bar is not None:
            self._bar.show(regions)
            self._bar.warn_if_long(regions, _ADVICE)
            if self._bar.visible and self._forecast is None and self._tree is not None:
                self._forecast = Forecast(self._bar, self._tree)
        return self.seconds_left > 0 and not self._is_terminated

    def show_bounds(self, caption: Callable[[], str]) -> None:
        if self._bar is not None and self._bar.visible:
            self._bar.show_caption(caption())

    def check_limit(self, regions: int) -> None:
        limit = self.options.limit
        if limit is not None and regions > limit:
            raise RegionLimitError(f"there are more regions than the limit of {limit:,}", regions)

    def check(self, regions: int, finished: bool) -> None:
        """Raise if the search must not go on, or went over its limit."""
        self.check_limit(regions)
        if not finished and not self.in_time(regions):
            raise TimeLimitError(
                f"stopped by the timeout of {self.options.timeout:g} s, after {regions:,} regions", regions
            )
