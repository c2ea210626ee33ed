"""The classes that compete for a decision."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from .._base.errors import InvalidInputError, UnsupportedError, quoted
from .._base.numbers import to_integer
from .._network import maps
from .._network.ending import Ending
from .._network.network import Network


@dataclass(frozen=True)
class Classes:
    labels: tuple[int, ...]  # increasing; a state of the core's last unit is a position here
    outputs: tuple[int, ...]  # what the core is told

    @property
    def compete(self) -> bool:
        return len(self.labels) > 1


def checked_classes(network: Network, classes: Iterable[int] | None) -> Classes:
    """A single output is class 1, and competes with the constant 0 as class 0."""
    count = max(scores := network.scores.outputs, 2)
    if classes is None:
        classes = range(count)
    listed = classes.tolist() if hasattr(classes, "tolist") else classes
    if not isinstance(listed, Iterable) or isinstance(listed, str):
        raise InvalidInputError(
            f"classes must be a list of class numbers, or None for all, not {quoted(classes)}"
        )
    labels = tuple(sorted({to_integer(label, "each of the classes") for label in listed}))
    if not labels:
        raise InvalidInputError("classes must name at least one class, or be None for all")
    if labels[-1] >= count:
        raise InvalidInputError(f"there is no class {labels[-1]}: the network's are 0 to {count - 1}")
    outputs = labels if scores > 1 else (0,)
    if network._ending is not None:
        _check_same_classes(network._ending, outputs, scores == 1)
    return Classes(labels, outputs)


def _check_same_classes(ending: Ending, scores: tuple[int, ...], single: bool) -> None:
    """Classes are decided by the scores, which must agree with the model about them."""
    if (chain := ending.shared_chain(scores)) is None:
        raise UnsupportedError(
            f"this network ends in {ending}, so its largest output need not have the largest score; "
            "let only the outputs of one head compete, with classes=[...], or use net.scores"
        )
    if single and not maps.is_label(chain) and maps.exact_crossing(chain, 0) not in (0, -math.inf, math.inf):
        raise UnsupportedError(
            f"this network ends in {ending}, so its output changes sign elsewhere than its score; "
            "use level_set, or net.scores"
        )
