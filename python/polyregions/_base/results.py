"""The named pairs that several questions answer with. Each is a tuple, so it can be unpacked."""

from typing import Generic, NamedTuple, TypeVar

from .display import short_fields
from .numbers import Array

_End = TypeVar("_End")


@short_fields
class Range(NamedTuple, Generic[_End]):
    """The two ends of a closed interval, or two arrays of ends. An infinite end is a float.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.output_range(pr.Network([pr.Abs([[1]])]), output=0).upper
    inf
    """

    lower: _End
    upper: _End


@short_fields
class Coefficients(NamedTuple):
    """A matrix and a vector: of a map ``A @ x + b``, of inequalities ``A @ x <= b``, or of equations.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.Polyhedron([[1, 2]], [3]).inequalities().b.tolist()
    [Fraction(3, 1)]
    """

    A: Array
    b: Array
