"""Lifted Newton polytopes: the regions of a convex network, seen as the upper faces of one polytope.

The function ``f(x) = max_j (w_j @ x + b_j)`` has the lifted Newton polytope ``conv{(w_j, b_j)}``, and a sum
of such functions has the Minkowski sum of their polytopes (Tseran and Montufar 2021, Definition 18 and
Proposition 24). `polytope` takes exact convex hulls, independently of the search for regions. `rational`
uses that search, and writes any network as a difference of two such functions.

>>> import polyregions as pr
>>> three_lines = pr.ReLU([[1, 0], [0, 1], [1, 1]], [0, 0, -1])
>>> len(pr.newton.polytope(three_lines).upper_vertices())
7
"""

from .._base.public import publish as _publish
from ._functions import minkowski_sum, polytope, rational
from ._polytope import NewtonPolytope, UpperFace

__all__ = ["NewtonPolytope", "UpperFace", "minkowski_sum", "polytope", "rational"]
_publish(globals())
