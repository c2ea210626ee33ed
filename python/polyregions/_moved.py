"""The private names that pickles of releases 0.1.0 and 0.2.0 hold, each entered as an alias of today's.

Later pickles name public modules, so only a move of something that those two releases pickled adds a line.
"""

import importlib
import sys

from ._questions import extremes, faces, lipschitz, preimage, preimage_set, regions

_MOVED = {
    "_box": "_geometry.box",
    "_classes": "_questions.classes",
    "_counting": "_questions.counts",
    "_distance": "_questions.distance",
    "_errors": "_base.errors",
    "_estimate": "_questions.estimate",
    "_extremes": "_questions.extremes",
    "_face_counts": "_questions.face_counts",
    "_faces": "_questions.faces",
    "_formats": "_readers.load",
    "_from_torch": "_readers.from_torch",
    "_grid": "_questions.grid",
    "_layers": "_network.layers",
    "_linear_regions": "_questions.linear_regions",
    "_partition": "_questions.partition",
    "_polyhedron": "_geometry.polyhedron",
    "_regions": "_questions.regions",
    "_samplers": "init._samplers",
    "_slice": "_geometry.slice",
    "_sparse": "_algebra.sparse",
    "_volumes": "_questions.volumes",
}

for old, new in _MOVED.items():
    sys.modules[f"polyregions.{old}"] = importlib.import_module(f"polyregions.{new}")

vars(extremes).update(lipschitz_constant=lipschitz.lipschitz_constant)
vars(faces).update(_FaceSetting=regions.Setting)
vars(preimage).update(PreimagePiece=preimage_set.PreimagePiece, _restore=preimage_set.Preimage._restore)
