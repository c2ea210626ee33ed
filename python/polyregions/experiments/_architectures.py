"""The paper's networks: so many units, in so many layers, drawn by a named initialisation."""

from collections.abc import Callable

from .. import init as schemes
from .._base.arguments import assume, integer
from .._network.network import Network
from ..init._schemes import Seed

INITS = ("he", "maxout_he", "sphere", "many_regions")
RELU_INITS = ("he", "sphere")


def split_units(units: int, depth: int) -> list[int]:
    """The widths of `depth` layers that share `units` evenly. The first layers take the remainder.

    Examples
    --------
    >>> split_units(100, 3)
    [34, 33, 33]
    """
    units, depth = integer("units", units), integer("depth", depth)
    assume(units >= depth, f"{units} units cannot fill {depth} layers")
    width, remainder = divmod(units, depth)
    return [width + (layer < remainder) for layer in range(depth)]


def usual_init(rank: int | None) -> str:
    """The one that keeps the size of the activations with depth."""
    return "he" if rank is None else "maxout_he"


def draw(
    init: str,
    inputs: int,
    units: int,
    depth: int,
    rank: int | None,
    outputs: int,
    rng: Seed,
    **options: object,
) -> Network:
    if init == "sphere" and rank is not None:
        options["offset"] = True  # as in the paper's experiments
    scheme: Callable[..., Network] = getattr(schemes, init)
    return scheme(inputs, split_units(units, depth), rank, outputs, rng, **options)
