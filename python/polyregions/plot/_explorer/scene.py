"""What a page holds of one network. A *cell* is one class's part of a region."""

from typing import Any

import numpy as np

from ..._base.numbers import Array, Floats
from ..._questions.partition import Partition
from ..._questions.partition_lookup import _distinct_hashes
from .. import _regions
from .._tiling import Subject, Tiling
from . import packing

_GRID = 2.0**48  # across the plane. Corners that round to one point of it are kept once


class Scene:
    """`content` goes into the page. `ranges` has, for each fill, the numbers that its scale must cover."""

    def __init__(self, subject: Subject, output: int | None, own_values: Any) -> None:
        tiling, regions = subject.decisions, subject.scores()
        free, corners = tiling.plane.frame.free, tiling.polygons
        region_of = _region_of(tiling.cells)
        maps = np.dstack([regions.jacobians[..., free], regions.offsets])
        self.ranges = {"area": regions.volumes, "gradient": tiling.plane.slopes(regions.jacobians, output)}
        values = {name: packing.rounded(numbers) for name, numbers in self.ranges.items()}
        if own_values is not None:
            self.ranges["values"] = _regions._values(own_values, len(regions))
            values["values"] = packing.doubles(self.ranges["values"])
        if output is not None or subject.outputs == 1:
            self.ranges["output"] = corners.heights(maps[region_of, output or 0])
            values["output"] = packing.doubles(maps[:, output or 0])

        vertices, vertex_of = _merged(corners.vertices)
        self.layers, edges = _edges(tiling, vertex_of)
        self.content = {
            "x": packing.doubles(vertices[:, 0]),
            "y": packing.doubles(vertices[:, 1]),
            "corners": packing.integers(vertex_of),
            "starts": packing.integers(corners.starts),
            "classes": packing.integers(tiling.classes),
            "regionOf": packing.integers(region_of),
            "hashes": packing.integers(_distinct_hashes(regions._arrays)[1] >> np.uint64(56)),
            "maps": packing.rounded(maps.transpose(1, 2, 0), digits=4),
            "layers": self.layers,
            "edges": edges,
            "boundary": _boundary(tiling, vertex_of),
            "values": values,
        }


def _region_of(cells: Partition) -> Array:
    """The search goes depth first. So a region's cells come together, and differ in the last unit alone."""
    starts, units, _ = cells._changes
    earlier_changes = np.append(0, np.cumsum(units != len(cells._arrays["unit_layers"]) - 1))[starts[1:]]
    return np.unique(earlier_changes, return_inverse=True)[1]


def _merged(corners: Floats) -> tuple[Floats, Array]:
    """The distinct vertices, in the order of their first use, and which of them each corner is."""
    nodes = np.rint((corners - corners.min(axis=0)) / np.ptp(corners, axis=0) * _GRID)
    _, first, node_of = np.unique(nodes[:, 0] + 1j * nodes[:, 1], return_index=True, return_inverse=True)
    kept, vertex_of = np.unique(first[node_of], return_inverse=True)
    return corners[kept], vertex_of


def _edges(tiling: Tiling, vertex_of: Array) -> tuple[list[dict[str, int]], dict[str, Any]]:
    """The edges of regions in the order of their units, and the stretch of them that each layer made."""
    cells = tiling.cells
    indices, first_units = np.unique(cells._arrays["unit_layers"], return_index=True)
    order = np.argsort(cells.facet_units, kind="stable")
    starts = np.searchsorted(cells.facet_units[order], first_units)
    order = order[: starts[-1]]  # the last layer only chooses the class
    rows = np.column_stack([indices[:-1], first_units[:-1], starts[:-1], starts[1:]]).tolist()
    layers = [dict(zip(("index", "firstUnit", "start", "end"), row, strict=True)) for row in rows]
    return layers, _segments(vertex_of[cells.edges[order]], units=cells.facet_units[order])


def _boundary(tiling: Tiling, vertex_of: Array) -> dict[str, Any]:
    sides = np.sort(tiling.classes[tiling.cells.adjacency], axis=1)
    parts = sides[:, 0] != sides[:, 1]
    return _segments(vertex_of[tiling.cells.edges[parts]], lower=sides[parts, 0], higher=sides[parts, 1])


def _segments(ends: Array, **facts: Array) -> dict[str, Any]:
    columns = {"from": ends[:, 0], "to": ends[:, 1], **facts}
    return {name: packing.integers(column) for name, column in columns.items()}
