"""Climbing any function of a network, by late acceptance, which only compares values."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from numbers import Real
from typing import Any

import numpy as np

from .._base.arguments import assume, generator
from .._base.errors import InvalidInputError, quoted
from .._base.numbers import Array, to_floats
from .._network.layers import Layer
from .._network.network import Network, check_network
from .._search.options import Options
from ._effort import Best, Effort

_LIMITS = (None, 2, None, 1, None, 4, None, 10)  # on the integers of each climb in turn; None is for floats


def search(
    start: Network,
    objective: Callable[[Network], Any],
    *,
    seconds: float | None = None,
    steps: int | None = None,
    rng: Any = None,
    progress: bool | None = None,
    timeout: float | None = None,
) -> Best:
    """Search for weights and biases that make any function of a network large.

    Climbs among floats take turns with climbs among small integers, where ties, zeros and repeated units are
    common. The layers keep their kinds, sizes, activations and connections. Sparse and convolutional layers
    do not move at all.

    Ctrl-C, and any error of the objective, end the search. The exception then has an attribute `best`: the
    result so far, or None if even `start` has no value.

    Parameters
    ----------
    start : Network
        The result is never worse than this.
    objective : callable
        Gives a network's value: a number, or a tuple of them, which is compared from the left. To rule a
        network out, give ``-math.inf`` for a number. A bool will do too, and True ends the search.
    seconds : float, optional
        How long to search: 10 seconds, unless `steps` is given. A call of `objective` is never cut short.
    steps : int, optional
        How many networks to try after `start`.
    rng : int or numpy.random.Generator, optional
        With `steps` alone, the same seed gives the same result.
    progress, timeout
        As in `count_regions`. A timeout is an error, whereas running out of `seconds` is not.

    Returns
    -------
    Best
        Of networks with the same value, one in small integers is preferred.

    Examples
    --------
    Four lines enclose at most three regions, and the fewest regions come from four units that never switch.

    >>> import polyregions as pr
    >>> start = pr.Network([pr.ReLU([[1, 0]] * 4)])
    >>> pr.extremal.search(start, pr.count_bounded_regions, steps=200, rng=0).value
    3
    >>> pr.extremal.search(start, lambda net: -pr.count_regions(net), steps=1000, rng=0).value
    -1
    """
    check_network(start)
    assume(callable(objective), f"objective must be a function of a network, not {quoted(objective)}")
    effort = Effort(steps, seconds, Options(progress=progress, timeout=timeout))
    mover = _Mover(start, generator(rng))
    best = None

    def merit(found: Best) -> tuple[Any, float]:
        return found.value, -mover.height(found.network)

    try:
        with closing(effort):
            for tried in _climbs(start, lambda network: Best(network, _checked(objective(network))), mover):
                if best is None or (tried.value >= best.value and merit(tried) > merit(best)):
                    best = tried
                effort.watch(best.value)
                if effort.share >= 1 or (isinstance(best.value, bool | np.bool_) and best.value):
                    break
                effort.taken += 1
    except BaseException as error:
        vars(error)["best"] = best
        error.add_note("The search ended here. Its best so far is this exception's attribute `best`.")
        raise
    assert best is not None
    return best


def _climbs(start: Network, judge: Callable[[Network], Best], mover: "_Mover") -> Iterator[Best]:
    """All that is tried. A move is taken unless it is worse than both now and `memory` steps ago."""
    yield (first := judge(start))
    top = first
    for era, limit in enumerate(itertools.cycle(_LIMITS)):
        memory, idle = 1 + era**2 // 2, 0
        origin = top.network if era % 3 else start
        yield (now := judge(mover.moved(origin, None) if limit is None else mover.rounded(origin, limit)))
        past, peak = deque([min(first.value, now.value)] * memory, memory), now.value
        while idle < 5 * mover.parameters + 10 * memory:
            yield (tried := judge(mover.moved(now.network, limit)))
            if tried.value >= min(now.value, past[0]):
                now = tried
            past.append(now.value)
            peak, idle = (now.value, 0) if now.value > peak else (peak, idle + 1)
            top = now if now.value >= top.value else top


def _checked(value: Any) -> Any:
    for part in value if isinstance(value, tuple) else [value]:
        if not isinstance(part, Real | np.bool_) or part != part:
            raise InvalidInputError(
                f"objective must return a number other than NaN, or a tuple of them: {quoted(value)}"
            )
    return value


class _Mover:
    """Makes a network's neighbours. A feature's row is its weights, then its bias."""

    def __init__(self, start: Network, rng: np.random.Generator) -> None:
        self._rng = rng
        own = start._values.layers  # without the layer that only picks scores for an ending
        self._features = [
            (index, feature)
            for index, layer in enumerate(own)
            if not layer._is_sparse
            for feature in range(layer.biases.size)
        ]
        assume(bool(self._features), "search moves only dense layers, and this network has none")
        self._layers = sorted({index for index, _ in self._features})
        self.parameters = sum(own[index].inputs + 1 for index, _ in self._features)

    def height(self, network: Network) -> float:
        """The sum of the entries' sizes if all are integers, and otherwise infinity."""
        entries = np.concatenate([to_floats(_rows(network.layers[i])).ravel() for i in self._layers])
        return float(abs(entries).sum()) if (entries == entries.round()).all() else np.inf

    def rounded(self, network: Network, limit: int) -> Network:
        changes = {}
        for index in self._layers:
            rows = to_floats(_rows(network.layers[index]))
            changes[index] = np.round(rows / (abs(rows).max() or 1) * limit)
        return _with_rows(network, changes)

    def moved(self, network: Network, limit: int | None) -> Network:
        """With one feature changed, and within the integers up to `limit` if there is one."""
        rng = self._rng
        index, feature = self._features[rng.integers(len(self._features))]
        rows = _rows(network.layers[index])
        row, other = to_floats(rows[[feature, int(rng.integers(len(rows)))]])
        kind, column, sign = rng.random(), rng.integers(len(row)), 1 - 2 * rng.integers(2)
        share = 2 ** rng.uniform(-7, 1)
        size = share * min(abs(row).max() or 1, 1e100)
        if kind < 0.05:
            row = -row
        elif kind < 0.1:
            row[column] = 0
        elif kind < 0.15:  # the same wall, or a parallel one
            copied = len(row) - rng.integers(2)
            row[:copied] = sign * other[:copied]
        elif kind < 0.35:
            row = row + sign * other * (share if limit is None else 1)
        elif kind < 0.65:
            row[column] += sign * (size if limit is None else 1)
        elif limit is None:
            row = row + size * rng.normal(size=len(row)) / 2
        else:
            row = np.where(rng.random(len(row)) < 0.5, rng.integers(-limit, limit + 1, len(row)), row)
        rows[feature] = row.clip(-(limit or 1e100), limit or 1e100)
        return _with_rows(network, {index: rows})


def _rows(layer: Layer) -> Array:
    return np.column_stack([np.reshape(np.asarray(layer.weights), (-1, layer.inputs)), layer.biases.ravel()])


def _with_rows(network: Network, changes: dict[int, Array]) -> Network:
    layers = list(network.layers)
    for index, rows in changes.items():
        old = layers[index]
        rows = rows.reshape(*old.biases.shape, -1) + 0  # which leaves no negative zero
        layers[index] = type(old)(**old._arguments() | {"W": rows[..., :-1], "b": rows[..., -1]})
    return network._with_layers(layers, network._ending)
