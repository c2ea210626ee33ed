"""The data points and the anchors of a page."""

from typing import Any

import numpy as np

from ..._base.arguments import assume
from ..._base.numbers import exact_array, to_floats
from .. import _points
from .._plane import Plane
from . import packing

MOST_POINTS = 200_000


def points(X: Any, labels: Any, plane: Plane, classes: int) -> dict[str, Any] | None:
    if X is None:
        assume(labels is None, "labels are the classes of the points, so give points too")
        return None
    x, y = plane.project(X, "points").T
    assume(
        len(x) <= MOST_POINTS,
        f"an explorer holds at most {MOST_POINTS:,} points, not {len(x):,}; give a sample",
    )
    content = {"x": packing.doubles(x), "y": packing.doubles(y)}
    if labels is not None:
        numbers = _points._classes(labels, len(x))
        assume(
            numbers.max(initial=0) < classes,
            f"labels must be classes of the network, from 0 to {classes - 1}",
        )
        content["labels"] = packing.integers(numbers)
    return content


def anchors(X: Any, plane: Plane, input_shape: tuple[int, ...]) -> list[dict[str, Any]]:
    if X is None:
        return []
    places = plane.project(X, "anchors").tolist()
    content = [{"name": _points.letter(index), "place": place} for index, place in enumerate(places)]
    inputs = to_floats(exact_array(X, "anchors"))
    images = _points._images(inputs.reshape(-1, *input_shape) if len(input_shape) > 1 else inputs)
    for anchor, image in zip(content, () if images is None else images, strict=False):
        pixels = np.full((*image.shape[:2], 4), 255.0)
        pixels[..., :3] *= np.atleast_3d(image)
        anchor["image"] = {"width": image.shape[1], "pixels": packing.integers(np.rint(pixels))}
    return content
