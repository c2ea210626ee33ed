"""Import a PyTorch model."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arguments import flag
from .._base.errors import InvalidInputError
from .._base.extras import require
from .._base.numbers import ieee, to_integer
from .._network.network import Network

if TYPE_CHECKING:
    import torch

_THEN_LOAD = "and read that file with load"
_ROUTES = {  # by the package of an object's class
    "keras": f'call its export("model.onnx", format="onnx"), {_THEN_LOAD}',
    "tensorflow": f"convert it to ONNX with tf2onnx, {_THEN_LOAD}",
    "sklearn": f"convert it with skl2onnx.to_onnx, save that with onnx.save, {_THEN_LOAD}",
    "onnx": f"save it with onnx.save, {_THEN_LOAD}",
    "stable_baselines3": "pass a module that holds its policy and returns "
    "policy._predict(x, deterministic=True), clamped or rescaled as predict does it",
    "polyregions": "a Network needs no conversion",
}


@ieee
def from_torch(
    model: "torch.nn.Module | torch.export.ExportedProgram",
    input_shape: Sequence[int] | None = None,
    *,
    check: bool = True,
) -> Network:
    """Convert a PyTorch model, as it runs in evaluation mode, into a `Network`.

    The model is run on a tensor that hides its entries, and its operations are recorded. So custom
    ``forward`` methods, hooks, functional calls and in-place operations work. Afterwards the model is as it
    was. Weights of any float type keep their exact values, and convolutions stay operators. The manual lists
    the few numbers that are rounded, such as batch normalisation's ``weight / sqrt(running_var + eps)``.

    A final softmax, argmax, sigmoid or other increasing map becomes the network's `ending`, and `scores` is
    the network without it. Several outputs are flattened and joined in order.

    Parameters
    ----------
    model : torch.nn.Module or torch.export.ExportedProgram
        It takes one tensor, with the batch on its first axis.
    input_shape : tuple of int, optional
        The shape of one input, without the batch axis. A fully connected model does not need it.
    check : bool
        Compare the result with the model on random inputs, near the origin and far from it.

    Raises
    ------
    UnsupportedError
        If the output depends on an operation that is not piecewise linear or not implemented, which the
        message names with its submodule; if a branch or a shape depends on the input, or a value that does
        leaves PyTorch; if the model keeps a state between calls; or if the check fails.

    Examples
    --------
    >>> import polyregions as pr
    >>> from torch import nn
    >>> model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(36, 10))
    >>> pr.from_torch(model, input_shape=(1, 8, 8))
    Network([
        <ReLU 64 -> 144, sparse>,
        <Maxout 144 -> 36, rank 4, sparse>,
        <Linear 36 -> 10>,
    ], input_shape=(1, 8, 8))
    """
    require("torch", extra="torch")
    import torch

    from .symbolic.limits import check_shape
    from .torch import state, tracing
    from .torch.check import verify
    from .torch.graph import Translation

    if isinstance(model, torch.export.ExportedProgram):
        model = model.module()
    if not isinstance(model, torch.nn.Module):
        raise InvalidInputError(f"expected a torch.nn.Module, not {type(model).__name__}; {_route(model)}")
    check = flag("check", check)
    if input_shape is not None:
        sides = input_shape if np.iterable(input_shape) else [input_shape]
        input_shape = [to_integer(side, "each side of input_shape", 1) for side in sides]
        check_shape(input_shape)
    with state.borrowed(model) as reset:
        trace = tracing.trace(model, tracing.example_input(model, input_shape), reset)
        translation = Translation(trace, trace.example.shape[1:])
        if check:
            reset()
            verify(model, trace, translation)
    return translation.readout.ended(translation.network)


def _route(thing: object) -> str:
    """How to read something that is no module."""
    packages = {kind.__module__.partition(".")[0] for kind in type(thing).__mro__}
    if isinstance(thing, str | os.PathLike):
        return (
            "load a PyTorch file first, with torch.export.load, torch.jit.load or its model's "
            "load_state_dict(torch.load(path)); or read an ONNX file with load"
        )
    if isinstance(thing, Mapping):
        return "for a state dict or a checkpoint, build the model and call its load_state_dict first"
    if isinstance(thing, type):
        return "pass an instance of the class, with its weights loaded"
    for package, route in _ROUTES.items():
        if package in packages:
            return route
    if callable(thing):
        return "wrap a function of tensors in a module whose forward method calls it"
    return "for lists of weights and biases use mlp, and for other frameworks export to ONNX and use load"
