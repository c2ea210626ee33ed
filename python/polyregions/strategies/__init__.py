"""Hypothesis strategies for networks, layers and domains, for testing conjectures against exact counts.

Each takes a ``mode``:

``"integer"``
    Small integers in special position: zero biases, and repeated, opposite, parallel, concurrent and dead
    units. Boxes have flat and infinite sides; polyhedra may be empty, flat or unbounded.
``"degenerate"``
    Those, and the same disturbed by one-ulp nudges, non-dyadic fractions, and huge and subnormal scales.
``"generic"``
    Weights are normal draws from a seed. Shrinking can change their signs but not round them, so a statement
    that holds almost surely does not fail on a null set.
``"both"``
    Degenerate examples, and normal draws that may be rounded; the default.

Except in generic mode, a failure shrinks towards a tiny example in small integers. It prints as Python code.

A size is an integer, or a pair ``(least, most)`` that includes both ends.
"""

from .._base.extras import require as _require
from .._base.public import publish as _publish

_require("hypothesis", extra="hypothesis")

from ._domains import boxes, domains, polyhedra, slices, with_domain  # noqa: E402
from ._networks import layers, networks  # noqa: E402

__all__ = ["boxes", "domains", "layers", "networks", "polyhedra", "slices", "with_domain"]
_publish(globals())
