"""What both searches share: their result, and how long they go on."""

import math
from typing import Any, NamedTuple

from .._base.arguments import integer, real
from .._base.display import short, short_fields
from .._base.errors import TimeLimitError
from .._network.network import Network
from .._search.options import Options
from .._search.progress import Bar

_USUAL_SECONDS = 10


@short_fields
class Best(NamedTuple):
    """The best network that a search found, and its value. It is a tuple, so it can be unpacked.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.extremal.most_regions(inputs=2, widths=[3], steps=0).value
    7
    """

    network: Network
    value: Any


class Effort:
    """Counts steps and seconds against a budget, and shows them."""

    def __init__(self, steps: int | None, seconds: float | None, options: Options) -> None:
        self.options = options
        self.steps = math.inf if steps is None else integer("steps", steps, 0)
        self.seconds: float = _USUAL_SECONDS if steps is None else math.inf
        if seconds is not None:
            self.seconds = float(real("seconds", seconds, allow_zero=True))
        self.taken = 0
        self._bar = Bar(options.progress, unit=" steps")

    @property
    def share(self) -> float:
        """Of the budget, that is used."""
        if not (self.steps and self.seconds):
            return math.inf
        return max(self.taken / self.steps, self.options.clock.seconds / self.seconds)

    def watch(self, best: object) -> None:
        """Call this often."""
        timeout = self.options.timeout
        if timeout is not None and self.options.clock.seconds >= timeout:
            raise TimeLimitError(f"stopped by the timeout of {timeout:g} s; see this error's `best`")
        if self._bar.visible:
            self._bar.total = round(self.taken / self.share) if self.taken else None
            self._bar.show_caption(f"best {short(best, digits=6)}")
        self._bar.show(self.taken)

    def close(self) -> None:
        self._bar.close()
