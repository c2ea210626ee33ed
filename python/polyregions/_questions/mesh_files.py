"""The files of a mesh. trimesh would round a PLY file to single precision and an OBJ file to fixed places."""

from typing import Any

import numpy as np

from .._base.errors import UnsupportedError
from .._base.numbers import Array, Floats

_MOST_DISTORTION = 1e-4  # of an edge by single precision, as a share of its length


def ply(vertices: Floats, triangles: Array, segments: Array) -> bytes:
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    header += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
    if len(segments):
        header += [f"element edge {len(segments)}", "property int vertex1", "property int vertex2"]
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    tables = vertices.astype("<f8"), faces, segments.astype("<i4")
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(table.tobytes() for table in tables)


def obj(vertices: Floats, triangles: Array, segments: Array, points: Array) -> bytes:
    tables = {"v": vertices, "f": triangles + 1, "l": segments + 1, "p": points[:, None] + 1}
    lines = (f"{key} {' '.join(map(repr, row))}\n" for key, table in tables.items() for row in table.tolist())
    return "".join(lines).encode()


def stl(surface: Any) -> bytes:
    """Of a trimesh. Binary STL has only single precision, so where that would show, it is written as text."""
    vertices, single = np.asarray(surface.vertices), np.finfo(np.float32)
    if not single.tiny <= (size := abs(vertices).max()) <= single.max:
        raise UnsupportedError(f"coordinates of size {size:g} do not fit a .stl file; write .obj or .ply")
    rounded = vertices.astype(np.float32).astype(float)
    edges, errors = (np.diff(points[surface.edges], axis=1) for points in (vertices, rounded - vertices))
    keeps_edges = (abs(errors).max(axis=-1) <= _MOST_DISTORTION * abs(edges).max(axis=-1)).all()
    if keeps_edges and len(np.unique(rounded, axis=0)) == len(np.unique(vertices, axis=0)):
        return bytes(surface.export(file_type="stl"))
    return str(surface.export(file_type="stl_ascii")).encode()
