"""Check an imported network against the PyTorch model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ..._base.errors import UnsupportedError
from ..._base.numbers import Array
from ..symbolic import check
from .arguments import tensors_in
from .graph import Translation, operation_of
from .memory import to_numpy
from .tracing import Trace


def verify(model: torch.nn.Module, trace: Trace, translation: Translation) -> None:
    readout = translation.readout

    def on_samples(function: Callable[[torch.Tensor], Array]) -> Array:
        """An input that the model rejects, as by an assertion, gets no finite output."""
        rejected = np.full(len(function(trace.example.clone())), np.nan)

        def run(point: Array) -> Array:
            try:
                return function(torch.tensor(point, dtype=trace.example.dtype).reshape(trace.example.shape))
            except (AssertionError, IndexError, RuntimeError, ValueError):
                return rejected

        return check.run_on_samples(run, translation.network)

    def outputs(module: Callable[[torch.Tensor], Any]) -> Array:
        return on_samples(lambda x: np.concatenate([to_numpy(y).ravel() for y in tensors_in(module(x))]))

    expected = outputs(model)
    if readout.has_ending:
        # A saturated softmax would hide a wrong input to it. So the trace is compared with the model,
        # and the network with the trace before its softmax.
        _compare_trace(outputs(trace.module), expected, translation.epsilon)
        expected = on_samples(lambda x: readout.expected(_Recorder(trace.module, readout.keys).values_at(x)))
    check.verify(translation.network, expected, translation.epsilon, "the PyTorch model")


def _compare_trace(traced: Array, expected: Array, epsilon: float) -> None:
    finite = np.isfinite(expected)
    if not finite.any():
        raise check.unchecked("the PyTorch model gave no finite output on random inputs")
    if traced.shape != expected.shape or not np.allclose(traced[finite], expected[finite], atol=epsilon**0.5):
        raise UnsupportedError(
            "the model's trace disagrees with the model on random inputs; it must compute with PyTorch's "
            "operations alone, and run the same ones on every input"
        )


class _Recorder(torch.fx.Interpreter):
    """Takes down some values of a trace. A key is an output's number, or a node and its argument's name."""

    def __init__(self, module: torch.fx.GraphModule, keys: list[Any]) -> None:
        super().__init__(module, garbage_collect_values=False)
        self._keys = keys
        self._values: dict[Any, Array] = {}

    def values_at(self, x: torch.Tensor) -> list[Array]:
        self._values |= enumerate(map(to_numpy, tensors_in(self.run(x))))
        return [self._values[key] for key in self._keys]

    def run_node(self, node: torch.fx.Node) -> Any:
        for key in self._keys:
            if isinstance(key, tuple) and key[0] is node:
                self._values[key] = to_numpy(operation_of(self, node)[1][key[1]])
        return super().run_node(node)
