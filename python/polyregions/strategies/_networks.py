"""Strategies for layers and networks.

Shrinking edits a sequence of draws, and an edit that shifts the later ones scrambles the example. So every
row is drawn at the greatest length that the limits allow, and a unit, an input or a layer that is dropped
is drawn all the same. Dropping a unit then removes its row and its column, and changes nothing else.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from hypothesis import currently_in_test_context, note
from hypothesis import strategies as st

from .._base.arguments import assume, integers
from .._base.errors import InvalidInputError
from .._network.layers import Abs, Layer, LeakyReLU, Linear, Maxout, PiecewiseLinear, ReLU, prints_as_code
from .._network.network import Network
from ._numbers import Entries, Flavor, Mode, Number, Numbers, RowRecipe, afresh, flavors_of, relate, survivors
from ._sizes import Limits, Size, limits

Kinds: TypeAlias = type[Layer] | Iterable[type[Layer]] | None

_KINDS = (ReLU, Maxout, Abs, LeakyReLU, PiecewiseLinear, Linear)  # simplest first
_MOST_BREAKPOINTS = 3


def networks(
    *,
    inputs: Size = (1, 3),
    depth: Size = (1, 3),
    width: Size = (1, 4),
    widths: Sequence[int] | None = None,
    rank: Size = (2, 3),
    outputs: Size | None = (1, 3),
    kinds: Kinds = None,
    skip_connections: bool = False,
    mode: Mode = "both",
) -> st.SearchStrategy[Network]:
    """Networks of ``depth`` hidden layers and a `Linear` output layer.

    Parameters
    ----------
    inputs, depth : int or (int, int)
        The number of inputs, and of hidden layers.
    width, rank : int or (int, int)
        The units of a hidden layer, and the features of a maxout unit. Each layer has its own.
    widths : sequence of int, optional
        The exact units of each hidden layer, in place of `depth` and `width`.
    outputs : int, (int, int) or None
        With None there is no output layer, and the last hidden layer gives the outputs.
    kinds : layer class, or several
        What a hidden layer may be. By default `ReLU`, `Maxout`, `Abs`, `LeakyReLU`, `PiecewiseLinear` or
        `Linear`. Shrinking prefers those listed first.
    skip_connections : bool
        Whether a layer may also read the input or an earlier layer.
    mode : {"both", "degenerate", "generic", "integer"}
        See `polyregions.strategies`.

    Examples
    --------
    >>> import polyregions as pr
    >>> from hypothesis import given
    >>> @given(pr.strategies.networks(inputs=2, depth=2, kinds=pr.ReLU))
    ... def test_a_layer_never_removes_a_region(net):
    ...     assert pr.count_regions(net[:2]) >= pr.count_regions(net[:1])
    >>> test_a_layer_never_removes_a_region()
    """
    if widths is not None:
        assume((depth, width) == ((1, 3), (1, 4)), "give either widths, or depth and width")
        widths = integers("widths", widths)
        depth, width = len(widths), (1, max(widths))
    input_limits, depths = limits(inputs, "inputs"), limits(depth, "depth", int(outputs is None))
    hidden = _Shape(_checked_kinds(kinds), limits(width, "width"), limits(rank, "rank"))
    shapes = [replace(hidden, width=Limits(n, n)) for n in widths] if widths else [hidden] * depths.most
    last = None if outputs is None else _Shape((Linear,), limits(outputs, "outputs"), hidden.rank)
    flavors = flavors_of(mode)

    def build(draw: st.DrawFn) -> Network:
        builder = _Builder(
            Numbers(draw, flavors, "network"), input_limits, hidden.width.most, skip_connections
        )
        keep = builder.numbers.digits(depths.most)[: depths.draw(draw)].tolist()
        kept = survivors(keep, depths.least)
        for index in range(len(keep)):
            builder.draw_layer(shapes[index], keep=index in kept)
        if last is not None:
            builder.draw_layer(last)
        network = Network(builder.layers)
        if not prints_as_code(network.layers) and currently_in_test_context():
            note(_InFull(network))
        return network

    return afresh("networks", build)


def layers(
    *,
    inputs: Size = (1, 3),
    width: Size = (1, 4),
    rank: Size = (2, 3),
    kinds: Kinds = None,
    mode: Mode = "both",
) -> st.SearchStrategy[Layer]:
    """Single layers of ``width`` units. The arguments are those of `networks`.

    Examples
    --------
    >>> import polyregions as pr
    >>> from hypothesis import given
    >>> @given(pr.strategies.layers(kinds=pr.Maxout, width=1))
    ... def test_a_unit_has_at_most_a_region_a_feature(layer):
    ...     assert pr.count_regions(pr.Network([layer])) <= layer.rank
    >>> test_a_unit_has_at_most_a_region_a_feature()
    """
    single = networks(inputs=inputs, depth=1, width=width, rank=rank, outputs=None, kinds=kinds, mode=mode)

    @st.composite
    def layers(draw: st.DrawFn) -> Layer:
        return draw(single).layers[0]

    return layers()


@dataclass(frozen=True)
class _Shape:
    """What a layer may be."""

    kinds: tuple[type[Layer], ...]
    width: Limits
    rank: Limits


class _Builder:
    """Draws one network, layer by layer."""

    def __init__(self, numbers: Numbers, inputs: Limits, most_units: int, skip_connections: bool) -> None:
        self.numbers = numbers
        self.layers: list[Layer] = []
        self._skip_connections = skip_connections
        self._zero_biases = numbers.digit() >= 13 and not numbers.flavor.is_continuous
        self._slots = max(inputs.most, most_units)  # weights that a row holds for each source
        keep = numbers.digits(inputs.most)[: inputs.draw(numbers.draw)].tolist()
        self._kept_slots = [survivors(keep, inputs.least)]  # for the input, then for each layer

    def draw_layer(self, shape: _Shape, keep: bool = True) -> None:
        draw = self.numbers.draw
        kind = shape.kinds[draw(st.integers(0, len(shape.kinds) - 1))]
        width = shape.width.draw(draw)
        sources = self._draw_sources()
        settings = self._draw_settings(kind, width)
        rank = shape.rank.draw(draw) if kind is Maxout else 1
        length = 1 + self._slots * (1 + self._skip_connections)
        by_feature = [[self.numbers.row(length) for _ in range(width)] for _ in range(rank)]
        by_unit = list(zip(*by_feature, strict=True))

        kept = survivors([rows[0].keep for rows in by_unit], shape.width.least)
        columns = [0]
        for position, source in enumerate(sources):
            columns += [1 + position * self._slots + slot for slot in self._kept_slots[source]]
        units = []
        for rows, entries in zip(by_unit, self._related_units(by_unit), strict=True):
            units.append([self.numbers.finish(entries[k, columns], row) for k, row in enumerate(rows)])
        if not keep:
            return

        features = np.array([units[unit] for unit in kept], dtype=object)
        if kind is not Maxout:
            features = features[:, 0]
        if isinstance(settings.get("slope"), list):
            settings["slope"] = [settings["slope"][unit] for unit in kept]
        if sources != (len(self.layers),):
            settings["sources"] = sources
        self.layers.append(kind(features[..., 1:], features[..., 0], **settings))
        self._kept_slots.append(kept)

    def _draw_sources(self) -> tuple[int, ...]:
        previous = len(self.layers)
        if not self._skip_connections:
            return (previous,)
        style, choice = self.numbers.digits(2).tolist()
        if style < 7 or previous == 0:
            return (previous,)
        earlier = choice % previous
        if style == 15:  # a branch, which a later layer may join to the previous one
            return (earlier,)
        return (previous, earlier) if style < 12 else (earlier, previous)

    def _draw_settings(self, kind: type[Layer], width: int) -> dict[str, Any]:
        numbers = self.numbers
        if kind is LeakyReLU:
            row = numbers.row(width)
            slopes = numbers.finish(row.entries, row)
            if numbers.flavor is not Flavor.INTEGER:
                slopes = [slope / (1, 2, 4, 100)[row.partner % 4] for slope in slopes]
            return {"slope": slopes[0] if row.keep < 8 else slopes}
        if kind is PiecewiseLinear:
            row, heights = numbers.row(_MOST_BREAKPOINTS), numbers.row(2 + _MOST_BREAKPOINTS)
            count = 1 + row.keep % _MOST_BREAKPOINTS
            points: list[Number] = sorted(set(numbers.finish(row.entries[:count], row)))
            left, right, *values = numbers.finish(heights.entries[: 2 + len(points)], heights)
            return {"breakpoints": points, "values": values, "left_slope": left, "right_slope": right}
        return {}

    def _related_units(self, by_unit: list[tuple[RowRecipe, ...]]) -> list[Entries]:
        """Relate each feature to the unit's earlier ones, and then the unit to the layer's earlier ones."""
        units: list[Entries] = []
        for first, *others in by_unit:
            features = [first.entries]
            for row in others:
                features.append(relate(row.entries, features, row))
            unit = np.array(features)
            if self._zero_biases:
                unit[:, 0] = 0
            units.append(relate(unit, units, first))
        return units


def _checked_kinds(kinds: Kinds) -> tuple[type[Layer], ...]:
    if kinds is None:
        return _KINDS
    listed = tuple(kinds) if isinstance(kinds, Iterable) else (kinds,)
    if not listed or not all(kind in _KINDS for kind in listed):
        accepted = ", ".join(f"pr.{kind.__name__}" for kind in _KINDS)
        raise InvalidInputError(f"kinds is {kinds!r}; expected one or more of the classes {accepted}")
    if isinstance(kinds, set | frozenset):  # whose order would change from run to run
        return tuple(kind for kind in _KINDS if kind in listed)
    return listed


class _InFull:
    """Defers the printing, which is needed only for the example that is reported."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def __repr__(self) -> str:
        return f"In full: {self._network._source()}"
