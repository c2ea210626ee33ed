"""Graphs of functions of one variable."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .. import piecewise
from .._base.errors import InvalidInputError
from .._base.numbers import to_floats
from .._geometry.box import Box
from .._geometry.chart import chart_of
from .._network.network import Network
from ..piecewise import Function
from ..piecewise._function import DEFAULT_LIMIT
from . import _style

_MOST_MARKED = 64  # breakpoints; more marks would hide the graph


def function(
    source: Function | Network,
    domain: Any = None,
    *,
    output: int | None = None,
    ax: Axes | None = None,
    limit: int | None = DEFAULT_LIMIT,
    **style: Any,
) -> list[Line2D]:
    """Draw the graph of a function of one variable, or of a network along a line.

    The graph joins the exact breakpoints, so no piece is missed, however short. Up to 64 are marked.

    Parameters
    ----------
    source : piecewise.Function or Network
    domain : pair of numbers, Box, Polyhedron or Slice, optional
        An interval ``(lower, upper)``, or a domain of dimension 1 such as a `Slice.segment`. Where it has no
        end, the graph runs on a little past the last breakpoint.
    output : int, optional
        Which output of a network to draw. By default all, in the colours of their classes.
    ax : Axes, optional
        By default, those of a new figure.
    limit : int or None
        For a network, as for `piecewise.from_network`.
    **style
        For Matplotlib's ``plot``, such as `color`, `label` or ``marker=""``.

    Returns
    -------
    list of Line2D
        One for each function.

    Examples
    --------
    >>> import polyregions as pr
    >>> (graph,) = pr.plot.function(pr.Network([pr.Abs([[2]], [-1])]), (0, 2))
    >>> graph.get_xydata().tolist()
    [[0.0, 1.0], [0.5, 0.0], [2.0, 3.0]]
    """
    if isinstance(domain, tuple | list | np.ndarray):
        if len(domain) != 2:
            raise InvalidInputError(
                f"an interval is a pair (lower, upper), but this has {len(domain)} entries"
            )
        domain = Box([domain[0]], [domain[1]])
    functions = _functions(source, domain, output, limit)
    ends = _ends(domain, source.inputs if isinstance(source, Network) else 1, functions)
    ax = _style.axes(ax)
    lines = []
    for index, f in enumerate(functions):
        inner = [
            corner for corner in zip(f.breakpoints, f.values, strict=True) if ends[0] < corner[0] < ends[1]
        ]
        corners = to_floats(np.array([(ends[0], f(ends[0])), *inner, (ends[1], f(ends[1]))], dtype=object))
        defaults: dict[str, Any] = {"linewidth": 1.5 if len(inner) <= _MOST_MARKED else 0.8}
        if 0 < len(inner) <= _MOST_MARKED:
            defaults |= {"marker": "o", "markersize": 3, "markevery": slice(1, -1)}
        if len(functions) > 1:
            defaults |= {"color": _style.class_colors(np.array([index]), None)[0], "label": f"output {index}"}
        lines += ax.plot(*corners.T, **_style.styled(defaults, style, Line2D))
    ax.margins(x=0)
    return lines


def _functions(
    source: Function | Network, domain: Any, output: int | None, limit: int | None
) -> list[Function]:
    if isinstance(source, Network):
        if output is None:
            return piecewise.from_outputs(source, domain, limit=limit)
        return [piecewise.from_network(source, domain, output=output, limit=limit)]
    if not isinstance(source, Function):
        raise InvalidInputError(f"expected a piecewise.Function or a Network, not {type(source).__name__}")
    if output is not None:
        raise InvalidInputError("output chooses among the outputs of a Network, but this is one Function")
    if not isinstance(domain, Box | None):
        raise InvalidInputError(
            f"a Function is drawn on a pair (lower, upper), not a {type(domain).__name__}"
        )
    return [source]


def _ends(domain: Any, inputs: int, functions: list[Function]) -> tuple[Fraction, Fraction]:
    chart = chart_of(domain, inputs)
    if chart is None or chart.dimension != 1:
        raise InvalidInputError("a graph needs an interval with lower < upper")
    rows = chart.inequalities()
    lower = max((-b / a for a, b in rows if a > 0), default=-math.inf)
    upper = min((-b / a for a, b in rows if a < 0), default=math.inf)
    landmarks = [x for f in functions for x in f.breakpoints[:1] + f.breakpoints[-1:]]
    landmarks += [end for end in (lower, upper) if isinstance(end, Fraction)]
    first, last = min(landmarks, default=Fraction(0)), max(landmarks, default=Fraction(0))
    margin = (last - first) / 5 or Fraction(1)
    return Fraction(max(lower, first - margin)), Fraction(min(upper, last + margin))
