"""Telling whether a Partition was made from a given network and domain."""

from itertools import chain

import numpy as np

from .._base.errors import InvalidInputError
from .._base.numbers import Array, ieee
from .._geometry.slice import Slice
from .._search.fingerprint import _array, _chart_parts, _digest, _network_parts
from .partition_arrays import Arrays
from .regions import Setting

# Floats that were found on another machine may differ in their last bits. Erring here only refuses.
_AGREEMENT = 1e-10


def mismatch(reason: str) -> InvalidInputError:
    return InvalidInputError(
        f"this partition was not made from that network and domain: {reason}; "
        "pass the two that it was made from, or make it again"
    )


@ieee
def origin_of(setting: Setting) -> Array:
    """The bytes of two digests: of the network, and of the domain with the coordinates on it."""
    domain = setting.domain
    frame = map(_array, (domain.origin, domain.basis)) if isinstance(domain, Slice) else ()
    digests = _digest(_network_parts(setting.network)), _digest(chain(_chart_parts(setting.chart), frame))
    return np.array([list(bytes.fromhex(digest)) for digest in digests], np.uint8)


def check_origin(stored: Array, given: Array) -> None:
    for name, is_same in zip(("network", "domain"), (stored == given).all(axis=1), strict=True):
        if not is_same:
            raise mismatch(f"its {name} was another")


def check_contents(stored: Arrays, found: Arrays) -> None:
    """For a partition that records no origin, against one that was just found."""
    for name in sorted(stored.keys() - {"edges", "is_ray"}):  # these two follow the order of the vertices
        if name not in found or not _agree(_comparable(stored, name), _comparable(found, name)):
            raise mismatch(f"they give other {name}")


def _comparable(arrays: Arrays, name: str) -> Array:
    """Each region's vertices may come in any order."""
    if name != "vertices":
        return arrays[name]
    regions = np.repeat(np.arange(len(arrays["volumes"])), np.diff(arrays["vertex_starts"]))
    return np.array([column[np.lexsort([column, regions])] for column in arrays[name].T])


def _agree(stored: Array, found: Array) -> bool:
    if stored.dtype.kind != "f" or stored.shape != found.shape:
        return np.array_equal(stored, found)
    size = abs(stored[np.isfinite(stored)]).max(initial=0)
    return np.allclose(stored, found, rtol=0, atol=_AGREEMENT * size, equal_nan=True)
