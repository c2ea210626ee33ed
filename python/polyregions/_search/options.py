"""The options that every question takes."""

import math
import os
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Integral, Rational, Real

import numpy as np

from .. import _core
from .._base.errors import InvalidInputError, quoted
from .clock import Clock

_MOST_THREADS = 4096


@dataclass(frozen=True)
class Options:
    """As the user gave them, checked. `count_regions` documents each."""

    threads: int | None = None
    progress: bool | None = None
    timeout: float | None = None
    limit: int | None = None
    executor: Executor | None = None
    checkpoint: str | os.PathLike[str] | None = None
    clock: Clock = field(default_factory=Clock, init=False, compare=False, repr=False)  # starts with the call

    def __post_init__(self) -> None:
        if not _within(self.threads, Integral, 1, _MOST_THREADS):
            raise InvalidInputError(
                f"threads must be an integer from 1 to {_MOST_THREADS}, or None for all cores, "
                f"not {quoted(self.threads)}"
            )
        if not isinstance(self.progress, bool | np.bool_ | None):
            raise InvalidInputError(f"progress must be True, False or None, not {quoted(self.progress)}")
        if not _within(self.timeout, Real, 0, math.inf):
            raise InvalidInputError(
                f"timeout must be seconds, at least 0, or None, not {quoted(self.timeout)}"
            )
        if isinstance(self.timeout, Rational):  # which may be too large for a float, and has no format "g"
            object.__setattr__(self, "timeout", float(self.timeout) if self.timeout < 1e300 else math.inf)
        if not _within(self.limit, Integral, 0, math.inf):
            raise InvalidInputError(
                f"limit must be an integer, at least 0, or None, not {quoted(self.limit)}"
            )
        if self.executor is not None and not isinstance(self.executor, Executor):
            hint = "; for Dask, pass client.get_executor()" if hasattr(self.executor, "get_executor") else ""
            raise InvalidInputError(
                f"executor must be a concurrent.futures.Executor or None, "
                f"not {type(self.executor).__name__}{hint}"
            )
        if self.checkpoint is not None and not (
            isinstance(self.checkpoint, str | os.PathLike) and os.fspath(self.checkpoint)
        ):
            raise InvalidInputError(
                f"checkpoint must be the path of a file, or None, not {quoted(self.checkpoint)}"
            )

    def for_part(self, suffix: str = "") -> "Options":
        """For one of several searches: the time that is left, and a checkpoint with a longer name."""
        return replace(
            self,
            timeout=self.timeout and max(self.timeout - self.clock.seconds, 0),
            checkpoint=self.checkpoint and os.fspath(self.checkpoint) + suffix,
        )

    @property
    def thread_count(self) -> int:
        return available_cores() if self.threads is None else int(self.threads)


def _within(value: float | None, kind: type, low: float, high: float) -> bool:
    return value is None or (isinstance(value, kind) and not isinstance(value, bool) and low <= value <= high)


def available_cores() -> int:
    """The cores that this process can keep busy, which a batch system or a container may have restricted."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, _cpu_quota()))


@cache
def _cpu_quota() -> float:
    """Read once, since that takes longer than a small count."""
    return _core.cpu_quota("")
