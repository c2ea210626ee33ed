"""A partition in the coordinates of a picture, with or without the cuts between classes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._base.errors import InvalidInputError
from .._base.numbers import Array, Floats
from .._geometry.chart import Domain
from .._network.layers import Maxout
from .._network.network import Network, check_network
from .._questions.classes import checked_classes
from .._questions.partition import Partition, partition
from ._plane import UNBOUNDED, Plane, plane_of
from ._polygons import Polygons


@dataclass(frozen=True)
class Tiling:
    cells: Partition
    plane: Plane
    labels: tuple[int, ...] | None = None  # the competing classes, if their maximum is the last unit

    @cached_property
    def polygons(self) -> Polygons:
        return Polygons(self.cells.vertices[:, self.plane.frame.free], self.cells.vertex_starts)

    @cached_property
    def classes(self) -> Array:
        """The class that wins on each cell. A wide network's patterns are too large to expand for this."""
        arrays = self.cells._arrays
        steps = np.where(arrays["change_units"] == len(arrays["unit_layers"]) - 1, arrays["change_steps"], 0)
        states = np.append(0, np.cumsum(steps))[arrays["change_starts"][1:]]
        winners: Array = np.array(self.labels)[states]
        return winners

    def edges_by_layer(self) -> list[Floats]:
        """For each layer that is not Linear, the segments that it was the first to make."""
        layers = np.unique(self.cells._arrays["unit_layers"])
        made_by = self.cells.facet_layers
        return [self._segments(made_by == layer) for layer in (layers[:-1] if self.labels else layers)]

    def boundary(self) -> Floats:
        """The segments with different winners on their two sides."""
        one_side, other_side = self.classes[self.cells.adjacency].T
        return self._segments(one_side != other_side)

    def _segments(self, facets: Array) -> Floats:
        return self.polygons.vertices[self.cells.edges[facets]]


class Subject:
    """What a picture shows. Each of its two tilings costs a search, so it is found only when needed."""

    def __init__(
        self,
        source: Network | Partition,
        domain: Domain | None,
        classes: Iterable[int] | None,
        options: dict[str, Any],
        finer: float = 1,
    ) -> None:
        self.source, self._classes, self._options = source, classes, options
        if isinstance(source, Partition):
            self.plane = _plane_of_partition(source, domain)
        else:
            self.plane = Plane(domain, check_network(source).inputs, source.input_shape)
            self._options = {**options, "rtol": max(self.plane.needed_rtol() / finer, 1e-15)}

    @property
    def outputs(self) -> int:
        return (
            self.source.offsets.shape[1] if isinstance(self.source, Partition) else self.source.scores.outputs
        )

    @cached_property
    def regions(self) -> Tiling:
        if isinstance(self.source, Partition):
            return Tiling(self.source, self.plane)
        return Tiling(partition(self.source, self.plane.domain, **self._options), self.plane)

    def scores(self) -> Partition:
        """The regions of a network, with the maps of its values before any ending."""
        return partition(check_network(self.source).scores, self.plane.domain, **self._options)

    @cached_property
    def decisions(self) -> Tiling:
        """The regions of the network with one more unit: the maximum of the competing outputs."""
        if isinstance(self.source, Partition):
            raise InvalidInputError(
                "classes and the decision boundary are found exactly from the weights, which a Partition "
                "does not hold; pass the network and its domain"
            )
        labels = checked_classes(self.source, self._classes).labels
        scores = np.eye(self.outputs) if self.outputs > 1 else np.array([[0], [1]])
        extended = self.source._with_layers([*self.source.layers, Maxout(scores[None, list(labels)])])
        return Tiling(partition(extended, self.plane.domain, **self._options), self.plane, labels)


def _plane_of_partition(cells: Partition, domain: Domain | None) -> Plane:
    if cells.dimension != 2:
        raise InvalidInputError(
            f"a picture needs a partition of dimension 2, not {cells.dimension}; make one on a Slice"
        )
    if cells.is_ray.any() or len(cells.lines):
        raise InvalidInputError(UNBOUNDED)
    plane, coordinates = plane_of(domain), cells.vertices.shape[1]
    if plane.frame.size != coordinates:
        raise InvalidInputError(
            f"the partition has {coordinates} coordinates, so pass the domain that it was made on as well"
        )
    return plane
