"""The exceptions. Each derives from `PolyregionsError` and from the matching built-in."""

import reprlib
from typing import Any

from .. import _core


class PolyregionsError(Exception):
    """The base class of every error that polyregions raises on purpose."""


class InvalidInputError(PolyregionsError, ValueError):
    """An argument is not acceptable: a NaN weight, shapes that do not chain, ``lower > upper``."""


class FormatError(PolyregionsError, ValueError):
    """A file is damaged, is over a limit, or does not hold what was asked of it."""


class UnsupportedError(PolyregionsError, NotImplementedError):
    """A valid model or request is outside what polyregions does, such as a tanh layer."""


class MissingExtraError(PolyregionsError, ImportError):
    """An optional dependency is not installed. The message has the command that installs it."""


class StoppedError(PolyregionsError, RuntimeError):
    """A search ended early.

    Attributes
    ----------
    regions : int
        How many regions it had found, which is a lower bound on the count.
    bounds : Range or None
        If it was after an extreme, a Lipschitz constant or a distance, a proved ``(lower, upper)`` for that.
    estimate : RegionEstimate or None
        If it was `estimate_regions`, and had finished a sample, what its samples give.
    best : extremal.Best or None
        If it was a search of `extremal`, its result so far.
    """

    bounds: tuple[Any, Any] | None = None
    estimate: Any = None
    best: Any = None

    def __init__(self, message: str, regions: int = 0) -> None:
        super().__init__(message)
        self.regions = regions

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.regions), self.__dict__


class TimeLimitError(StoppedError, TimeoutError):
    """A search ran past its ``timeout``."""


class RegionLimitError(StoppedError):
    """A search found more regions than its ``limit``."""


class ExecutorError(StoppedError):
    """The ``executor`` of a search broke, or was shut down. Its own error is the ``__cause__``."""


class ImportNotice(UserWarning):
    """A file or a model was read, with something to know: some of its outputs were left out, say."""


class _Quoter(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        """Python refuses to print an integer of thousands of digits."""
        if x.bit_length() > 2000:
            return f"{'a negative' if x < 0 else 'an'} integer of {x.bit_length():,} bits"
        return super().repr_int(x, level)


quoted = _Quoter().repr  # a short repr of whatever a user gave, for a message

_core.raise_too_large_as(UnsupportedError)
