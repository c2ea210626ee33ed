"""A network: layers, and how they are connected."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, overload

import numpy as np

from .. import _core
from .._base.display import Grid, both_ends, counted, short, shown_briefly
from .._base.errors import InvalidInputError, UnsupportedError, quoted
from .._base.immutable import Immutable
from .._base.notices import check_shape, shapes_disagree
from .._base.numbers import Array, Floats, exact_array, ieee, to_floats, to_fraction, to_fractions, to_integer
from .._base.polling import poll
from .._geometry.box import Box
from .._geometry.chart import Chart, Domain, chart_of, whole_space
from .._storage.atomic import PathLike
from . import input_range as ranges
from .enclosures import Filtered, LayerFilter, filter_points
from .ending import Ending, ending_from, picking_layer
from .file import InputNames, save
from .joining import in_series, scaling, side_by_side
from .layers import Layer, Linear, prints_as_code
from .steps import Step, steps_of

_VALUES_AT_ONCE = 1 << 18
_SHOWN_LAYERS = 24


class Network(Immutable):
    """A continuous piecewise-affine function, given by layers with exact weights.

    Any layer may come first or last, and the outputs are those of the last. A network never changes.
    Two are equal if they have the same input shape, range and ending, and the same layers, connected alike.

    Parameters
    ----------
    layers : sequence of Layer
    input_shape : tuple of int, optional
        The shape of one input, such as ``(1, 28, 28)``. Inputs are flattened in C order.
    input_range : Box, optional
        The range to which inputs are clipped before the first layer, as in a ``.nnet`` file. Evaluation
        clips, and a question whose domain leaves the range is refused.
    ending : str, optional
        A last step that is not piecewise linear, such as ``"sigmoid"`` or ``"softmax"``. See `ending`.

    Attributes
    ----------
    layers : tuple of Layer
    inputs, outputs : int
    input_shape : tuple of int
        By default ``(inputs,)``.
    input_range : Box or None

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]), pr.Linear([[1, 2, 3]])])
    >>> net
    Network([
        ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1]),  # 2 -> 3
        Linear([[1, 2, 3]], [0]),  # 3 -> 1
    ])
    >>> net([1, 1])
    array([6.])

    A slice keeps some of the layers:

    >>> net[:1]([1, 1])
    array([1., 1., 1.])

    ``a + b`` and ``a - b`` are the networks that add and subtract the outputs of two, on the same input.
    Their patterns are those of `a`, then those of `b`. See also `then`.

    >>> pruned = pr.mlp([[[1, 0], [0, 1]], [[1, 2]]])
    >>> (net - pruned)([1, 1])
    array([3.])

    ``c * a``, ``a / c`` and ``-a`` scale the outputs exactly, by one more `Linear` layer.

    >>> (-net / 9).exact([1, 1])
    [Fraction(-2, 3)]
    """

    __array_ufunc__ = None  # a NumPy scalar on the left defers to the operators here

    layers: tuple[Layer, ...]
    inputs: int
    outputs: int
    input_shape: tuple[int, ...]
    input_range: Box | None
    _sources: tuple[tuple[int, ...], ...]  # what each layer reads, with the defaults filled in
    _start: "Network | None" = None  # that it extends
    _ending: Ending | None = None
    _input_names: InputNames = ()  # to which the columns of a table are matched; they are not compared

    def __init__(
        self,
        layers: Iterable[Layer],
        *,
        input_shape: Iterable[int] | None = None,
        input_range: Box | None = None,
        ending: str | None = None,
    ) -> None:
        layers = _checked_layers(layers)
        sources = tuple(layer.sources or (index,) for index, layer in enumerate(layers))
        inputs = layers[0].inputs // len(sources[0])
        _check_connections(layers, sources, inputs)
        self._set(
            layers=layers,
            _sources=sources,
            inputs=inputs,
            outputs=layers[-1].units,
            input_shape=_checked_input_shape(input_shape, inputs),
            input_range=ranges.checked_range(input_range, inputs),
        )
        if ending is not None:
            self._end_in(ending_from(ending, self.outputs))

    def _end_in(self, ending: Ending) -> None:
        values = self.layers[-2].units if ending.hidden and len(self) > 1 else self.outputs
        if ending.hidden and (
            values <= self.outputs or self.layers[-1] != picking_layer(self.outputs, values)
        ):
            raise InvalidInputError(f"the ending {ending} needs all its scores, from the last layer but one")
        ending.check_fits(values, self.outputs)
        if any(head.chain for head in ending.heads):
            self._set(_ending=ending, outputs=ending.outputs)

    def _followed_by(self, ending: Ending) -> "Network":
        """The network whose `_values` this is."""
        picking = [picking_layer(ending.scores, self.outputs)] if ending.hidden else []
        return self._with_layers([*self.layers, *picking], ending)

    @property
    def ending(self) -> str | None:
        """The name of the model's last step if that is not piecewise linear, or else None.

        An ending changes no region and no class. Calling the network, `verify`, `preimage` and `level_set`
        are about the outputs after it. Any other question about values is refused: ask it of `scores`.
        Steps in a row are named with commas, and the endings of different outputs with semicolons.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1]]), pr.Linear([[1]], [-2])], ending="sigmoid")
        >>> net.ending, net([2]), net.scores([2]), net.scores.ending
        ('sigmoid', array([0.5]), array([0.]), None)
        """
        return None if self._ending is None else str(self._ending)

    @property
    def scores(self) -> "Network":
        """The network without its `ending`. One that has none is its own scores.

        Scores are in the same order as the outputs. A label has all the scores that decide it.

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.Linear([[1], [-1], [0]], [0, 0, 1])], ending="argmax")
        >>> net([-3]), net.scores([-3])
        (array([1.]), array([-3.,  3.,  1.]))
        """
        return self if self._ending is None else self._scores

    @cached_property
    def _scores(self) -> "Network":
        return self._with_layers(self.layers)

    @property
    def _values(self) -> "Network":
        """What the ending reads."""
        return self.scores[:-1] if self._ending is not None and self._ending.hidden else self.scores

    def _refuse_ending(self, what: str) -> None:
        if self._ending is not None:
            raise UnsupportedError(
                f"{what} needs piecewise-linear outputs, but this network ends in {self._ending}; "
                "for the values before that, use net.scores"
            )

    @ieee
    def __call__(self, X: Any) -> Floats:
        """Evaluate in double precision.

        Parameters
        ----------
        X : array_like
            One input or a batch, of shape ``(..., inputs)`` or ``(..., *input_shape)``.

        Returns
        -------
        ndarray of shape ``(..., outputs)``
            The model's outputs, after any `ending`.
        """
        points, batch = self._points(X)
        points, network = ranges.clipped(self.input_range, points), self._values
        values = np.empty((len(points), network.outputs))
        for rows in network._batches(len(points)):
            values[rows] = network._forward(to_floats(points[rows]), Layer._floats)
        return (values if self._ending is None else self._ending(values)).reshape(*batch, self.outputs)

    @shown_briefly
    def exact(self, x: Any) -> list[Fraction]:
        """Evaluate in rationals, with no rounding.

        Parameters
        ----------
        x : array_like
            One input. A batch gives nested lists.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Network([pr.ReLU([[3]], [-1])]).exact(["1/2"])
        [Fraction(1, 2)]
        """
        self._refuse_ending("exact")
        points, batch = self._points(x)
        points = ranges.clipped(self.input_range, points)
        outputs = self._forward(points, lambda layer, y: layer._activate_exact(layer._features.exact(y)))
        result: list[Fraction] = outputs.reshape(*batch, self.outputs).tolist()
        return result

    def pattern(self, X: Any) -> Array:
        """The exact activation pattern of the region that holds each input.

        A pattern has an integer for each unit of each layer that is not `Linear`, in order: the piece of
        the activation, from the left, or the winning feature of a maxout unit.

        A point on the edge of several regions belongs to the one that is entered by a tiny step along the
        first axis, then a far tinier one along the second, and so on. Features that agree on that whole
        region are named by the lowest index, so a ReLU that is zero throughout is off.

        Parameters
        ----------
        X : array_like
            One input or a batch, of shape ``(..., inputs)`` or ``(..., *input_shape)``.

        Returns
        -------
        ndarray of int32, of shape ``(..., units)``

        Examples
        --------
        >>> import polyregions as pr
        >>> net = pr.Network([pr.ReLU([[1], [-1], [0]])])
        >>> net.pattern([[-2], [0], [2]]).tolist()
        [[0, 1, 0], [1, 0, 0], [1, 0, 0]]
        """
        points, batch = self._points(X)
        ranges.check_points(self.input_range, points)
        patterns = np.empty((len(points), self._pattern_length), dtype=np.int32)
        proved = np.empty(len(points), dtype=bool)
        for rows in self._batches(len(points)):
            patterns[rows], proved[rows], _ = self._filter(points[rows])
        if not proved.all():
            space = whole_space(self.inputs).native
            patterns[~proved] = _core.locate(self._native, space, to_fractions(points[~proved]).tolist())
        return patterns.reshape(*batch, self._pattern_length)

    def then(self, other: "Network") -> "Network":
        """The network ``x -> other(self(x))``. Its layers are those of this one, then those of `other`.

        Examples
        --------
        >>> import polyregions as pr
        >>> pr.Network([pr.Abs([[1]])]).then(pr.Network([pr.ReLU([[2]], [-1])]))([-3])
        array([5.])
        """
        self._refuse_ending("then")
        if check_network(other).inputs != self.outputs:
            raise InvalidInputError(
                f"the outputs of the first network, {self._shapes()}, "
                f"are not the inputs of the second, {other._shapes()}"
            )
        return self._with_layers(in_series(self.layers, other._clipping().layers), other._ending)

    def __add__(self, other: "Network") -> "Network":
        return self._plus(other, 1) if isinstance(other, Network) else NotImplemented

    def __sub__(self, other: "Network") -> "Network":
        return self._plus(other, -1) if isinstance(other, Network) else NotImplemented

    def __mul__(self, factor: float | Fraction | str) -> "Network":
        if not isinstance(factor, Real | str):
            return NotImplemented
        self._refuse_ending("a multiple")
        return self._with_layers([*self.layers, scaling(self.outputs, to_fraction(factor, "the factor"))])

    __rmul__ = __mul__

    def __truediv__(self, divisor: float | Fraction | str) -> "Network":
        if not isinstance(divisor, Real | str):
            return NotImplemented
        return self * (1 / to_fraction(divisor, "the divisor"))

    def __neg__(self) -> "Network":
        return self * -1

    def _plus(self, other: "Network", sign: int) -> "Network":
        what = "a sum" if sign > 0 else "a difference"
        for network in (self, other):
            network._refuse_ending(what)
        same_sizes = (self.inputs, self.outputs) == (other.inputs, other.outputs)
        if not same_sizes or shapes_disagree(self.input_shape, other.input_shape):
            raise InvalidInputError(
                f"{what} needs networks with the same inputs and outputs, "
                f"but one is {self._shapes()} and the other {other._shapes()}"
            )
        if self.input_range != other.input_range:
            return self._clipping()._plus(other._clipping(), sign)
        shape = max(self.input_shape, other.input_shape, key=len)
        return self._with_layers(side_by_side(self.layers, other.layers, sign), input_shape=shape)

    def _with_layers(self, layers: Iterable[Layer], ending: Any = None, **changes: Any) -> "Network":
        """Another network on the same inputs, with no ending unless one is given."""
        kept = {"input_shape": self.input_shape, "input_range": self.input_range, "ending": ending}
        result = Network(layers, **kept | changes)
        result._set(_input_names=self._input_names)
        return result

    def _extended(self, layer: Layer) -> "Network":
        """With one more layer. The others are handed to the core once, however often this is called."""
        result = self._with_layers([*self.layers, layer])
        result._set(_start=self)
        return result

    def _without_range(self, before: Iterable[Layer] = ()) -> "Network":
        """The layers alone, after some that keep the number of inputs."""
        return self._with_layers(in_series(list(before), self.layers), self._ending, input_range=None)

    def _clipping(self) -> "Network":
        """The same function with no range: its first layers clip, so it can be asked about any domain."""
        box = self.input_range
        return self if box is None else self._without_range(ranges.clipping_layers(box))

    def _clipping_for(self, domain: Domain | None) -> "Network":
        """`_clipping`, if a domain overshoots the range just as rounded bounds do, and otherwise itself.

        It serves questions whose answers name no units. A domain that is far outside is still refused, since
        it is probably in other coordinates.
        """
        box, chart = self.input_range, chart_of(domain, self.inputs)
        if box is None or ranges.input_outside(box, domain, chart) is None:
            return self
        near = ranges.input_outside(ranges.with_room_for_rounding(box), domain, chart) is None
        return self._clipping() if near else self

    def _unrolled(self) -> "Network":
        """An equal network whose steps are its layers."""
        return self._with_layers(layer._with_weights(layer.weights) for layer in self.layers)

    def _shapes(self) -> str:
        return f"{self.input_shape} -> {(self.outputs,)}"

    def save(self, path: PathLike, domain: Box | None = None) -> None:
        """Write a ``.npz`` or ``.json`` file, which loses no bit and replaces any old one atomically.

        Parameters
        ----------
        path : str or path
        domain : Box, optional
            A box to keep with the network, for `load_domain` and the command line.

        Examples
        --------
        >>> import tempfile, polyregions as pr
        >>> net = pr.Network([pr.Abs([[0.1, "1/3"]])])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     net.save(f"{folder}/net.npz", pr.Box.cube(2, 50))
        ...     pr.load(f"{folder}/net.npz") == net, pr.load_domain(f"{folder}/net.npz")
        (True, Box([-50, -50], [50, 50]))
        """
        check_shape("the box", getattr(domain, "_shape", ()), self.input_shape)  # the file keeps it flat
        save(path, self._arguments(), self._input_names, domain)

    def _filter(self, points: Array) -> Filtered:
        return filter_points(self._filters, [step.sources for step in self._steps], points)

    @cached_property
    def _steps(self) -> tuple[Step, ...]:
        return steps_of(self.layers, self._sources, self.inputs)

    @cached_property
    def _filters(self) -> tuple[LayerFilter, ...]:
        return tuple(LayerFilter(step.layer) for step in self._steps)

    @cached_property
    def _native(self) -> _core.Network:
        start = self._start
        network = _core.Network(self.inputs if start is None else start._native)
        for layer, sources in self._steps[0 if start is None else len(start._steps) :]:
            poll()
            layer._add_to(network, sources)
        return network

    @property
    def _pattern_length(self) -> int:
        return sum(layer.units for layer in self.layers if not isinstance(layer, Linear))

    def _points(self, X: Any) -> tuple[Array, tuple[int, ...]]:
        """Inputs as the rows of an exact array, and the shape of the batch."""
        array = exact_array(X, "input")
        flat = (self.inputs,)
        for shape in (flat, self.input_shape) if array.ndim <= 2 else (self.input_shape, flat):
            if array.shape[-len(shape) :] == shape:
                return array.reshape(-1, self.inputs), array.shape[: -len(shape)]
        if array.size == self.inputs:
            check_shape("the input", array.shape, self.input_shape)
            return array.reshape(1, -1), ()
        shapes = " or ".join(map(str, dict.fromkeys((self.input_shape, flat))))
        raise InvalidInputError(
            f"an input must have shape {shapes}, after any batch axes, but this has shape {array.shape}"
        )

    def _chart_of(self, domain: Domain | None) -> Chart | None:
        """Check that a domain fits the inputs. None means that it is empty."""
        chart = whole_space(self.inputs) if domain is None else chart_of(domain, self.inputs)
        for part in () if domain is None else (domain, getattr(domain, "within", None)):
            check_shape(
                f"a point of the {type(part).__name__}", getattr(part, "_shape", ()), self.input_shape
            )
        ranges.check_domain(self.input_range, domain, chart)
        return chart

    def _batches(self, count: int) -> Iterator[slice]:
        """Slices of `count` inputs, short enough that the values of all layers fit in a few megabytes."""
        step = max(1, _VALUES_AT_ONCE // (self.inputs + sum(layer.biases.size for layer, _ in self._steps)))
        return (slice(start, start + step) for start in range(0, count, step))

    def _forward(self, start: Array, step: Callable[[Layer, Array], Array]) -> Array:
        """Pass an array through the steps in order. Its last axis runs over inputs, and then over units."""
        values = [start]
        for layer, sources in self._steps:
            read = [values[source] for source in sources]
            values.append(step(layer, read[0] if len(read) == 1 else np.concatenate(read, axis=-1)))
        return values[-1]

    def __len__(self) -> int:
        return len(self.layers)

    def __iter__(self) -> Iterator[Layer]:
        return iter(self.layers)

    @overload
    def __getitem__(self, index: int) -> Layer: ...
    @overload
    def __getitem__(self, index: slice) -> "Network": ...
    def __getitem__(self, index: int | slice) -> "Layer | Network":
        """One layer, or the network of a run of layers, whose input is the value just before the run.

        A run that takes in the last layer keeps the `ending`.
        """
        ends = (index.start, index.stop, index.step) if isinstance(index, slice) else (index,)
        if index is None or not all(isinstance(end, Integral | None) for end in ends):
            raise InvalidInputError(f"layers are chosen by an integer or a slice, not {quoted(index)}")
        if not isinstance(index, slice):
            return self.layers[index]
        start, stop, step = index.indices(len(self))
        if step != 1 or start >= stop:
            raise InvalidInputError(f"a slice must keep one or more consecutive layers of the {len(self)}")
        ending: Any = self._ending if stop == len(self) else None
        if start == 0:
            return self._with_layers(self.layers[:stop], ending)
        layers = []
        for position, layer in enumerate(self.layers[start:stop], start):
            if layer.sources is not None:
                if min(layer.sources) < start:
                    raise InvalidInputError(
                        f"layer {position} has a skip connection from before layer {start}, "
                        "so a slice cannot start there"
                    )
                layer = layer._with_sources(tuple(source - start for source in layer.sources))
            layers.append(layer)
        return Network(layers, ending=ending)

    def _arguments(self) -> dict[str, Any]:
        return {
            "layers": self.layers,
            "input_shape": self.input_shape,
            "input_range": self.input_range,
            "ending": self._ending and self._ending.to_entries(),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"_input_names": self._input_names}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return NotImplemented
        parts = attrgetter("input_range", "input_shape", "_sources", "_ending")
        return parts(self) == parts(other) and all(map(Layer._same_function, self.layers, other.layers))

    def __hash__(self) -> int:
        return hash((self.input_shape, self.layers))

    def _text(self, lines: Iterable[str]) -> str:
        shape = "" if self.input_shape == (self.inputs,) else f", input_shape={self.input_shape}"
        shape += "" if self.input_range is None else f", input_range={self.input_range}"
        shape += "" if self._ending is None else f", ending={self._ending.literal()}"
        return "Network([\n" + "".join(f"    {line}\n" for line in lines) + f"]{shape})"

    def _source(self) -> str:
        """Python code that builds this network."""
        return self._text(f"{layer._source()},  # {layer._sizes()}" for layer in self.layers)

    def __repr__(self) -> str:
        if prints_as_code(self.layers):
            return self._source()
        more = f"... {len(self):,} in all"
        shown = both_ends(len(self), _SHOWN_LAYERS)
        return self._text(more if k is None else f"{self.layers[k]._summary()}," for k in shown)

    def _repr_html_(self) -> str:
        def row(index: int) -> list[str]:
            layer = self.layers[index]
            notes = [f"rank {layer.rank}"] * (layer.rank > 1) + ["sparse"] * layer._is_sparse
            notes += [f"sources={short(layer.sources)}"] * (layer.sources is not None)
            return [
                str(index),
                type(layer).__name__,
                f"{layer.inputs:,}",
                f"{layer.units:,}",
                ", ".join(notes),
            ]

        rows = [["..."] * 5 if k is None else row(k) for k in both_ends(len(self), _SHOWN_LAYERS)]
        note = f"Network {self._shapes()} of {counted(len(self), 'layer')}"
        note += "" if self.input_range is None else f", input_range={self.input_range}"
        note += "" if self._ending is None else f", ending={self._ending.literal()}"
        return Grid(["", "layer", "inputs", "units", ""], rows, left=(1, 4), note=note).html()


def check_network(network: object) -> Network:
    """The first argument of a question, or an error that says how to get a network."""
    if not isinstance(network, Network):
        raise InvalidInputError(
            f"expected a Network, not {type(network).__name__}; build one with Network([...]), "
            "read one with load(path), or convert one with from_torch(model)"
        )
    return network


def check_values(network: object, what: str) -> Network:
    """The same for a question about exact values, which no ending may follow."""
    (checked := check_network(network))._refuse_ending(what)
    return checked


def checked_chart(network: Network, domain: Domain | None) -> Chart | None:
    """Check the first two arguments of a question. None means that the domain is empty."""
    return check_network(network)._chart_of(domain)


def _checked_layers(layers: Iterable[Layer]) -> tuple[Layer, ...]:
    if not np.iterable(layers) or not (entries := tuple(layers)):
        raise InvalidInputError(f"a Network needs a list of one or more layers, not {quoted(layers)}")
    for index, layer in enumerate(entries):
        if not isinstance(layer, Layer):
            raise InvalidInputError(
                f"layer {index} is a {type(layer).__module__}.{type(layer).__name__}; "
                "use Linear, ReLU, LeakyReLU, Abs, PiecewiseLinear or Maxout from polyregions, "
                "or mlp for plain arrays, or from_torch for a PyTorch model"
            )
    return entries


def _check_connections(layers: tuple[Layer, ...], sources: tuple[tuple[int, ...], ...], inputs: int) -> None:
    widths = [inputs, *(layer.units for layer in layers)]
    for index, (layer, read) in enumerate(zip(layers, sources, strict=True)):
        if read == (index,) and widths[index] == layer.inputs:
            continue
        name = f"layer {index} ({type(layer).__name__})"
        if max(read) > index:
            raise InvalidInputError(
                f"{name} has sources {read}, but can read only 0 (the input) to {index} (the value before it)"
            )
        given = sum(widths[source] for source in read)
        if given != layer.inputs:
            giver = f"layer {index - 1} gives" if layer.sources is None else f"its sources {read} give"
            transposed = layer.units == given or layers[index - 1].inputs in (layer.inputs, layer.units)
            raise InvalidInputError(
                f"{name} takes {layer.inputs} inputs, but {giver} {given}; "
                f"{'if the weights are transposed, pass W.T; otherwise ' if transposed else ''}"
                f"its weights W must have shape {(*layer._matrix.shape[:-1], given)}"
            )


def _checked_input_shape(shape: Iterable[int] | None, inputs: int) -> tuple[int, ...]:
    if shape is None:
        return (inputs,)
    sides = tuple(
        to_integer(n, "each side of input_shape", 1) for n in (shape if np.iterable(shape) else [shape])
    )
    if math.prod(sides) != inputs:
        raise InvalidInputError(
            f"the sides of input_shape {quoted(sides)} must multiply to {inputs}, "
            "the number of inputs of the first layer"
        )
    return sides or (1,)
