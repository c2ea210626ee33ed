"""Import a PyTorch model."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arguments import flag
from .._base.errors import InvalidInputError
from .._base.extras import require
from .._base.numbers import ieee, to_integer
from .._network.network import Network

if TYPE_CHECKING:
    import torch


@ieee
def from_torch(
    model: "torch.nn.Module", input_shape: Sequence[int] | None = None, *, check: bool = True
) -> Network:
    """Convert a PyTorch model, as it runs in evaluation mode, into a `Network`.

    A copy of the model is traced with torch.fx, so custom ``forward`` methods, functional calls and in-place
    operations work, and the model itself is left untouched. Weights of any float type keep their exact
    values, and convolutions stay operators. The one number that is rounded is batch normalisation's factor
    ``weight / sqrt(running_var + eps)``, once, to the nearest double.

    A final softmax, argmax, sigmoid or other increasing map is dropped where the scores that enter it mean
    the same, and an `ImportNotice` says what the outputs now are.
    Several outputs are flattened and joined in order.

    Parameters
    ----------
    model : torch.nn.Module
        It takes one tensor, with the batch on its first axis.
    input_shape : tuple of int, optional
        The shape of one input, without the batch axis. A fully connected model does not need it.
    check : bool
        Compare the result with the model on random inputs.

    Raises
    ------
    UnsupportedError
        If the output depends on an operation that is not piecewise linear or not implemented, which the
        message names with its submodule; if control flow depends on the input; or if the check fails.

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
    from .torch import tracing
    from .torch.check import verify
    from .torch.graph import Translation

    if not isinstance(model, torch.nn.Module):
        remedy = "for a state dict, build the model and call its load_state_dict first"
        if isinstance(model, str | os.PathLike):
            remedy = "load a PyTorch file into its model first, or read an ONNX file with load"
        raise InvalidInputError(f"expected a torch.nn.Module, not {type(model).__name__}; {remedy}")
    check = flag("check", check)
    if input_shape is not None:
        sides = input_shape if np.iterable(input_shape) else [input_shape]
        input_shape = [to_integer(side, "each side of input_shape", 1) for side in sides]
        check_shape(input_shape)
    with tracing.plain_modes():
        copy = tracing.evaluation_copy(model)
        trace = tracing.trace(copy, tracing.example_input(copy, input_shape))
        translation = Translation(trace, trace.example.shape[1:])
        if check:
            verify(copy, trace, translation)
    return translation.readout.ended(translation.network)
