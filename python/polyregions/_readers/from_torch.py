"""Import a PyTorch model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arguments import flag
from .._base.extras import require
from .._base.numbers import ieee, to_integer
from .._network.network import Network
from . import routes

if TYPE_CHECKING:
    import torch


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
        raise routes.wrong_object(model, "a torch.nn.Module")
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
