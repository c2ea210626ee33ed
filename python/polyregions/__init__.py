"""Count, list and measure the linear regions of ReLU and maxout networks exactly."""

import importlib as _importlib
import typing as _typing
from importlib.util import find_spec as _find_spec
from types import ModuleType as _ModuleType

from . import _moved, piecewise  # noqa: F401
from ._algebra.sparse import SparseMatrix
from ._base.errors import (
    ExecutorError,
    FormatError,
    ImportNotice,
    InvalidInputError,
    MissingExtraError,
    PolyregionsError,
    RegionLimitError,
    StoppedError,
    TimeLimitError,
    UnsupportedError,
)
from ._base.public import publish as _publish
from ._base.results import Coefficients, Range
from ._geometry.box import Box
from ._geometry.chart import Domain
from ._geometry.polyhedron import Optimum, Polyhedron
from ._geometry.slice import Slice
from ._network.layers import Abs, Layer, LeakyReLU, Linear, Maxout, PiecewiseLinear, ReLU
from ._network.mlp import mlp
from ._network.network import Network
from ._questions.complexity import local_complexity
from ._questions.counts import count_regions
from ._questions.distance import Nearest, distance_to_boundary
from ._questions.estimate import RegionEstimate, estimate_regions
from ._questions.extremes import maximize, minimize, output_range
from ._questions.face_counts import (
    count_boundary_pieces,
    count_bounded_regions,
    count_faces,
    count_regions_by_layer,
)
from ._questions.faces import Face, boundary_pieces, boundary_skeleton, faces
from ._questions.grid import count_on_grid
from ._questions.halfspaces import Halfspaces
from ._questions.inscribed_ball import Ball
from ._questions.linear_regions import count_linear_regions
from ._questions.lipschitz import lipschitz_constant
from ._questions.mesh import Mesh
from ._questions.partition import Partition, StackedHalfspaces, partition
from ._questions.polynomial import characteristic_polynomial
from ._questions.preimage import decision_region, level_set, preimage
from ._questions.preimage_set import Preimage, PreimagePiece
from ._questions.region_distance import NearestUnits, distance_to_region_boundary
from ._questions.regions import Region, region_at, regions
from ._questions.verify import Verdict, verify
from ._questions.volumes import boundary_volume, locus_volume, mean
from ._readers.from_torch import from_torch
from ._readers.load import load, load_domain, load_domains

__all__ = [
    "Abs",
    "Ball",
    "Box",
    "Coefficients",
    "Domain",
    "ExecutorError",
    "Face",
    "FormatError",
    "Halfspaces",
    "ImportNotice",
    "InvalidInputError",
    "Layer",
    "LeakyReLU",
    "Linear",
    "Maxout",
    "Mesh",
    "MissingExtraError",
    "Nearest",
    "NearestUnits",
    "Network",
    "Optimum",
    "Partition",
    "PiecewiseLinear",
    "Polyhedron",
    "PolyregionsError",
    "Preimage",
    "PreimagePiece",
    "Range",
    "ReLU",
    "Region",
    "RegionEstimate",
    "RegionLimitError",
    "Slice",
    "SparseMatrix",
    "StackedHalfspaces",
    "StoppedError",
    "TimeLimitError",
    "UnsupportedError",
    "Verdict",
    "boundary_pieces",
    "boundary_skeleton",
    "boundary_volume",
    "characteristic_polynomial",
    "count_boundary_pieces",
    "count_bounded_regions",
    "count_faces",
    "count_linear_regions",
    "count_on_grid",
    "count_regions",
    "count_regions_by_layer",
    "decision_region",
    "distance_to_boundary",
    "distance_to_region_boundary",
    "estimate_regions",
    "faces",
    "from_torch",
    "level_set",
    "lipschitz_constant",
    "load",
    "load_domain",
    "load_domains",
    "local_complexity",
    "locus_volume",
    "maximize",
    "mean",
    "minimize",
    "mlp",
    "output_range",
    "partition",
    "piecewise",
    "preimage",
    "region_at",
    "regions",
    "verify",
]
_publish(globals())

# Imported on first use, and left out of __all__, which keeps the import fast and extras optional.
_LAZY_SUBMODULES = [
    "bounds",
    "constructions",
    "experiments",
    "extremal",
    "init",
    "newton",
    "plot",
    "strategies",
    "torch",
]
_NEEDS = {"plot": "matplotlib", "strategies": "hypothesis", "torch": "torch"}
__version__: str  # of the installed package, which is read when it is asked for

if _typing.TYPE_CHECKING:  # so that editors and type checkers see inside them
    from . import bounds as bounds
    from . import constructions as constructions
    from . import experiments as experiments
    from . import extremal as extremal
    from . import init as init
    from . import newton as newton
    from . import plot as plot
    from . import strategies as strategies
    from . import torch as torch


def __getattr__(name: str) -> _ModuleType | str:
    if name == "__version__":
        return str(_importlib.import_module("importlib.metadata").version(__name__))
    if name in _LAZY_SUBMODULES:
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """A submodule whose extra is missing is left out, since `help` reads every name."""
    usable = (name for name in _LAZY_SUBMODULES if name not in _NEEDS or _find_spec(_NEEDS[name]))
    return sorted({*globals(), *usable, "__version__"})
