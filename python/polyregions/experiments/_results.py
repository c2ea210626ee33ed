"""A tidy table: a row for each observation, a column for each variable."""

import copy
import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._base.display import Grid, listing, short
from .._base.errors import InvalidInputError
from .._base.extras import require
from .._base.numbers import Array, Floats, to_float
from .._storage.atomic import PathLike, atomic_write, checked_path
from ._cells import Row, checked, checked_row, to_cell, to_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_ROWS = 12
_SPREAD = (10, 90)  # percentiles


class Results:
    """The table that `sweep`, `run` and `Tracker` give.

    ``results["regions"]`` is a column, as a NumPy array. Iteration gives the rows as dicts, so
    ``pandas.DataFrame(list(results))`` converts it. A cell that a row lacks is None. Fractions stay exact.

    Parameters
    ----------
    rows : iterable of dict

    Attributes
    ----------
    columns : tuple of str
    settings : dict
        Those of the sweep or experiment.
    cpu_seconds : float
        The processor time of all its runs. A run is charged for its whole process, so on a pool of threads
        this is too high.
    complete : bool
        False if `load_results` found runs missing.

    Examples
    --------
    >>> from polyregions.experiments import Results
    >>> results = Results([{"units": 3, "regions": 7}, {"units": 4, "regions": 11}])
    >>> results
    units  regions
        3        7
        4       11
    >>> results["regions"]
    array([ 7, 11])
    """

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._fill([checked_row(row, f"row {index}", networks=True) for index, row in enumerate(rows)], {})

    def _fill(self, rows: list[Row], settings: Row, cpu_seconds: float = 0.0, complete: bool = True) -> Self:
        """With rows that are checked already."""
        self._rows, self.columns = rows, tuple({name: None for row in rows for name in row})
        self.settings, self.cpu_seconds, self.complete = dict(settings), cpu_seconds, complete
        return self

    def _subset(self, rows: list[Row]) -> "Results":
        """It keeps every column, even one that its rows lack."""
        subset = copy.copy(self)
        subset._rows, subset.settings = rows, dict(self.settings)
        return subset

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return ({name: row.get(name) for name in self.columns} for row in self._rows)

    def __getitem__(self, column: str) -> Array:
        values = self._values(column)
        kinds = set(map(type, values))
        small = all(abs(value) < 2**53 for value in values if type(value) is int)
        if kinds in ({bool}, {str}) or (small and kinds <= {int, float}):
            return np.array(values)
        return np.fromiter(values, dtype=object, count=len(values))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Results) else NotImplemented

    def _grid(self) -> Grid:
        rows = [[_shown(row.get(name)) for name in self.columns] for row in self._rows[:_SHOWN_ROWS]]
        return Grid(self.columns, rows, note=f"... {len(self):,} rows in all" * (len(self) > _SHOWN_ROWS))

    def __repr__(self) -> str:
        return self._grid().text() if self._rows else "Results([])"

    def _repr_html_(self) -> str | None:
        return self._grid().html() if self._rows else None

    def where(self, **values: Any) -> "Results":
        """The rows with these values.

        Examples
        --------
        >>> Results([{"rank": 2, "regions": 7}, {"rank": 3, "regions": 19}]).where(rank=3)["regions"]
        array([19])
        """
        wanted = tuple(checked(value, name) for name, value in values.items())
        keys = self._keys(list(values))
        return self._subset([row for row, key in zip(self._rows, keys, strict=True) if key == wanted])

    def summary(self, quantities: str | Sequence[str], by: str | Sequence[str] = ()) -> "Results":
        """The size, mean, sample deviation and extremes of each quantity, for each value of the columns `by`.

        The statistics are floats. Cells that are None are left out, and the deviation of one value is NaN.

        Examples
        --------
        >>> Results([{"rank": 2, "regions": n} for n in (5, 6, 7)]).summary("regions", by="rank")
        rank  quantity  count  mean  std  min  max
           2   regions      3   6.0  1.0  5.0  7.0
        """
        rows = []
        for key, group in self._groups(_names(by)).items():
            for quantity in _names(quantities):
                if len(values := group._floats(quantity)):
                    std = values.std(ddof=1) if len(values) > 1 else math.nan
                    numbers = {"mean": values.mean(), "std": std, "min": values.min(), "max": values.max()}
                    row = dict(zip(_names(by), key, strict=True), quantity=quantity, count=len(values))
                    rows.append(row | {name: float(number) for name, number in numbers.items()})
        return Results([])._fill(rows, self.settings, self.cpu_seconds, self.complete)

    def plot(
        self, x: str, y: str, by: str | Sequence[str] = (), *, ax: "Axes | None" = None, **style: Any
    ) -> "Axes":
        """Draw the mean of `y` against `x`, in a band from the 10th to the 90th percentile.

        There is a curve for each value of the columns `by`. Further keywords go to Matplotlib's ``plot``.
        This needs the extra ``polyregions[plot]``, and returns the axes.

        Examples
        --------
        >>> results = Results([{"units": n, "regions": n * n + k} for n in (1, 2) for k in (0, 2)])
        >>> results.plot("units", "regions").lines[0].get_ydata().tolist()
        [2.0, 5.0]
        """
        groups = self._groups(_names(by))
        if ax is None:
            ax = require("matplotlib.pyplot", extra="plot").subplots()[1]
        for key, group in groups.items():
            label = ", ".join(f"{name} = {value}" for name, value in zip(_names(by), key, strict=True))
            group._draw(ax, x, y, {"label": _as_text(label) or None, **style})
        ax.set(xlabel=_as_text(x), ylabel=_as_text(y))
        if _names(by) and groups:
            ax.legend()
        return ax

    def _draw(self, ax: "Axes", x: str, y: str, style: dict[str, Any]) -> None:
        samples = [
            (place[0], values)
            for group in self._groups([x]).values()
            if len(place := group._floats(x)) and len(values := group._floats(y))
        ]
        samples.sort(key=lambda sample: sample[0])
        places = [place for place, _ in samples]
        (line,) = ax.plot(places, np.array([values.mean() for _, values in samples]), **style)
        low, high = ([np.percentile(values, q) for _, values in samples] for q in _SPREAD)
        ax.fill_between(places, low, high, color=line.get_color(), alpha=0.16, linewidth=0)

    def save(self, path: PathLike) -> None:
        """Write a CSV file. A Fraction becomes the nearest double, None an empty cell, a list ``1 2 3``.

        Text that starts with ``=``, ``+``, ``-`` or ``@`` gets an apostrophe before it, so that a spreadsheet
        does not run it as a formula.

        Examples
        --------
        >>> from pathlib import Path
        >>> Results([{"widths": [3, 3], "regions": 19}]).save("table.csv")
        >>> Path("table.csv").read_text().splitlines()
        ['widths,regions', '3 3,19']
        """
        rows = [self.columns, *([row.get(name) for name in self.columns] for row in self._rows)]
        with atomic_write(checked_path(path)) as file:
            file.write("".join(map(_csv_line, rows)).encode())

    def _values(self, column: str) -> list[Any]:
        if column not in self.columns and self.columns:
            raise InvalidInputError(f"there is no column {column!r}; there are {', '.join(self.columns)}")
        return [row.get(column) for row in self._rows]

    def _floats(self, column: str) -> Floats:
        values = [value for value in self._values(column) if value is not None]
        for value in values:
            if not isinstance(value, int | float | Fraction):
                raise InvalidInputError(f"the column {column!r} holds {_shown(value)!r}, not only numbers")
        return np.array([to_float(value) for value in values])

    def _keys(self, columns: list[str]) -> list[tuple[Any, ...]]:
        return list(zip(*map(self._values, columns), strict=True)) if columns else [()] * len(self)

    def _groups(self, columns: list[str]) -> dict[tuple[Any, ...], "Results"]:
        rows: dict[tuple[Any, ...], list[Row]] = {}
        for key, row in zip(self._keys(columns), self._rows, strict=True):
            rows.setdefault(key, []).append(row)
        return {key: self._subset(members) for key, members in rows.items()}


def _names(columns: str | Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def _as_text(text: str) -> str:
    """Matplotlib reads a formula between dollar signs, and leaves a label like ``_x`` out of a legend."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def _csv_line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(to_cell, values))  # with its own line end, it quotes a carriage return too
    return text.getvalue().removesuffix("\r\n") + "\n"


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return listing(map(_shown, value), len(value), between=" ")
    return short(value, digits=6) if isinstance(value, int | float | Fraction | None) else to_text(value)
