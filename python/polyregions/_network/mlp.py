"""A ReLU network from lists of arrays."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from .._base.arguments import listed
from .._base.errors import InvalidInputError
from .layers import Layer, Linear, ReLU
from .network import Network


def mlp(weights: Iterable[Any], biases: Iterable[Any] | None = None) -> Network:
    """The fully connected network with a ReLU after every layer but the last.

    Parameters
    ----------
    weights : sequence of array_like
        A matrix of shape ``(units, inputs)`` for each layer, as in PyTorch. Keras and scikit-learn keep the
        transposes, so pass ``[W.T for W in weights]``.
    biases : sequence of array_like, optional
        A vector for each layer; zero by default.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.mlp([[[1], [-1]], [[1, 1]]], [[0, 0], [5]])
    Network([
        ReLU([[1], [-1]], [0, 0]),  # 1 -> 2
        Linear([[1, 1]], [5]),  # 2 -> 1
    ])
    """
    if hasattr(weights, "state_dict") or isinstance(weights, Mapping):
        raise InvalidInputError(
            f"weights must list a matrix for each layer, not be a {type(weights).__name__}; "
            "to convert a PyTorch model, use from_torch(model)"
        )
    matrices = listed("weights", weights)
    if all(isinstance(W, Integral) for W in matrices):
        raise InvalidInputError(
            "weights must list a matrix for each layer, not its width; "
            "for random weights, use init.he(inputs, widths)"
        )
    vectors = [None] * len(matrices) if biases is None else listed("biases", biases)
    if len(vectors) != len(matrices):
        raise InvalidInputError(
            f"weights and biases need one entry for each layer, but have {len(matrices)} and {len(vectors)}"
        )
    layers: list[Layer] = []
    for index, (W, b) in enumerate(zip(matrices, vectors, strict=True)):
        try:
            layers.append((ReLU if index < len(matrices) - 1 else Linear)(W, b))
        except InvalidInputError as error:
            raise InvalidInputError(f"layer {index}: {error}") from None
    return Network(layers)
