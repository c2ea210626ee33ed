"""Follow a model's counts through training."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from .._base.arguments import assume
from .._base.display import counted, short
from .._base.errors import quoted
from .._base.numbers import Array, exact_array
from .._geometry.chart import Domain
from .._network.network import Network
from .._questions.complexity import checked_radius, local_complexity
from .._questions.counts import count_regions
from .._readers.from_torch import from_torch
from ._cells import Row, checked_row
from ._results import Results


class Tracker:
    """Measures a model on domains and around points, whenever your training loop calls `record`.

    Parameters
    ----------
    domain : Box, Polyhedron or Slice, or a list of them, optional
        The default is the whole space. A list gives a row for each, with its index in the column ``domain``.
    quantities : dict, optional
        For each column, a function of ``(network, domain)``, such as `count_boundary_pieces`. The default is
        ``{"regions": count_regions}``, or none if there are `points` and no domain. Give options with
        `functools.partial`.
    input_shape : tuple of int, optional
        See `from_torch`.
    points : array_like or dict, optional
        A batch of inputs. The column ``local_complexity`` is the mean number of units that switch around
        them, by `local_complexity` with ``rng=0``. A dict has such a batch for each of several columns.
    radius : number, optional
        For `points`, as in `local_complexity`.

    Examples
    --------
    >>> import polyregions as pr
    >>> tracker = pr.experiments.Tracker(pr.Box([0], [1]))
    >>> for step in (1, 2):
    ...     row = tracker.record(pr.constructions.tent_map(step), step=step)
    >>> tracker
    <Tracker of ['regions'], with 2 rows>
    >>> tracker.results
    step  regions
       1        2
       2        4
    >>> halves = [pr.Box([0], [0.5]), pr.Box([0.5], [1])]
    >>> Tracker(halves, points=[[0.5], [0.1]], radius=0.05).record(pr.constructions.tent_map(3))
    {'local_complexity': 1.0, 'regions': (4, 4)}
    """

    # One that was pickled without these still opens.
    _domains: tuple[Domain | None, ...] = ()
    _points: Mapping[str, Array] = MappingProxyType({})

    def __init__(
        self,
        domain: Domain | Sequence[Domain | None] | None = None,
        quantities: Mapping[str, Callable[[Network, Any], Any]] | None = None,
        *,
        input_shape: Sequence[int] | None = None,
        points: Any = None,
        radius: float | Fraction | str | None = None,
    ) -> None:
        if quantities is None:
            quantities = {} if domain is None and points is not None else {"regions": count_regions}
        assume(
            isinstance(quantities, Mapping) and all(map(callable, quantities.values())),
            "quantities must be a dict from names to functions of (network, domain), "
            f"not {quoted(quantities)}",
        )
        assume((points is None) == (radius is None), "give both points and a radius, or neither")
        self._domain, self._quantities, self._input_shape = domain, dict(quantities), input_shape
        self._rows: list[Row] = []
        if isinstance(domain, list | tuple) and all(isinstance(entry, Domain | None) for entry in domain):
            assume(len(domain) > 0, "a list of domains must have at least one entry")
            self._domains = tuple(domain)
        if points is not None:
            named = points if isinstance(points, Mapping) else {"local_complexity": points}
            self._points = {name: exact_array(X, "points") for name, X in named.items()}
            assume(
                all(isinstance(name, str) for name in named), "the keys of points must be names of columns"
            )
            sizes = [X.size for X in self._points.values()]
            assume(min(sizes, default=0) > 0, "points must have at least one entry")
            self._radius = checked_radius(radius)
        assume(len({*self._columns}) == len(self._columns), f"these columns share a name: {self._columns}")

    @property
    def _columns(self) -> list[str]:
        return [*["domain"] * bool(self._domains), *self._quantities, *self._points]

    def record(self, model: Any, /, **columns: Any) -> dict[str, Any]:
        """Measure a PyTorch model or a `Network` as it is now, add a row, and return that row.

        The keywords, such as ``epoch=3, loss=loss``, are further columns. The model, its gradients, its
        training mode and PyTorch's generator are left as they are. A list of domains adds a row for each,
        and what is returned has a tuple for each quantity.

        Examples
        --------
        >>> import polyregions as pr
        >>> Tracker().record(pr.torch.Maxout(1, 3, rank=2), epoch=0)
        {'epoch': 0, 'regions': 4}
        """
        for name in columns:
            assume(name not in self._columns, f"{name!r} is a quantity already; rename the keyword")
        shared = checked_row(columns, "the keywords of record", networks=True)
        network = model if isinstance(model, Network) else from_torch(model, self._input_shape)
        for name, X in self._points.items():
            shared[name] = float(local_complexity(network, X, self._radius, rng=0).sum(axis=-1).mean())
        if not self._domains:
            self._rows.append({**shared, **self._measured(network, self._domain)})
            return dict(self._rows[-1])
        rows = [self._measured(network, domain) for domain in self._domains]
        self._rows += [{**shared, "domain": index, **row} for index, row in enumerate(rows)]
        return {**shared, **{name: tuple(row[name] for row in rows) for name in self._quantities}}

    def _measured(self, network: Network, domain: Any) -> Row:
        measured = {name: quantity(network, domain) for name, quantity in self._quantities.items()}
        return checked_row(measured, "the quantities", networks=True)

    @property
    def results(self) -> Results:
        """The rows so far."""
        return Results(self._rows)

    def __repr__(self) -> str:
        names = short([*self._quantities, *self._points])
        return f"<Tracker of {names}, with {counted(len(self._rows), 'row')}>"
