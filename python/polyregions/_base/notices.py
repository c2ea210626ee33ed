"""Warnings about what a user passed in, and the refusal of points whose axes may be in another order."""

import inspect
import math
import warnings
from pathlib import Path

from .errors import InvalidInputError

_PACKAGE = str(Path(__file__).parents[1])


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Point at the user's own line, however deep inside the package this is called."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def shapes_disagree(a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    """Whether arrays of one size are laid out differently. A flat one fits any, and axes of 1 are ignored."""
    if len(a) < 2 or len(b) < 2:
        return False
    a, b = (tuple(side for side in shape if side != 1) for shape in (a, b))
    return a != b and min(len(a), len(b)) > 1 and math.prod(a) == math.prod(b)


def check_shape(
    what: str, shape: tuple[int, ...], expected: tuple[int, ...], owner: str = "the network's input"
) -> None:
    if shapes_disagree(shape, expected):
        raise InvalidInputError(
            f"{what} has shape {shape}, but {owner} has shape {expected}. If its axes are in another order, "
            "as with channels last, transpose it with numpy.moveaxis; if not, flatten it first"
        )


def check_shapes(
    what: str, shape: tuple[int, ...], expected: tuple[int, ...], owner: str = "the network's input"
) -> None:
    """For one point or a list of them."""
    check_shape(what, shape if math.prod(shape) == math.prod(expected) else shape[1:], expected, owner)


def common_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    """The most telling of the shapes of several named points, which must agree."""
    first = max(shapes, key=lambda name: sum(side > 1 for side in shapes[name]))
    for name, shape in shapes.items():
        check_shape(name, shape, shapes[first], first)
    return shapes[first]
