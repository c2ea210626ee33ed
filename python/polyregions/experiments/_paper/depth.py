"""Tseran and Montufar (2021), Figures 3 and 14."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from .. import _figures
from .._architectures import draw, usual_init
from .._cells import Row
from .._experiment import Experiment, Figures
from .._results import Results
from .._sweep import grid
from .in_cube import CLASSES, GROWTH_LABEL, INPUTS, counts_in_cube, growth_term


@dataclass(frozen=True)
class Depth(Experiment):
    """Regions and boundary pieces against depth, for a fixed number of units."""

    name = "depth"
    quick: ClassVar[Row] = {"networks": 4, "units": [30], "depths": [1, 3, 6]}
    quantities = ("regions", "pieces")

    units: tuple[int, ...] = (30, 60, 100)
    depths: tuple[int, ...] = tuple(range(1, 11))
    ranks: tuple[int | None, ...] = (None, 2, 3, 5)
    half_width: float = 50

    def cases(self) -> list[Row]:
        return grid(units=self.units, rank=self.ranks, depth=self.depths)

    def measure(self, rng: np.random.Generator, units: int, rank: int | None, depth: int) -> Row:
        return counts_in_cube(
            draw(usual_init(rank), INPUTS, units, depth, rank, CLASSES, rng), self.half_width
        )

    def figures(self, results: Results, folder: Path) -> Figures:
        figure, axes = _figures.panels(2, len(self.units), sharex=True)
        for row, quantity in zip(axes, self.quantities, strict=True):
            for ax, units in zip(row, self.units, strict=True):
                for index, rank in enumerate(self.ranks):
                    style = {"label": _figures.rank_name(rank), **_figures.style(index)}
                    _figures.curve(ax, results.where(units=units, rank=rank), "depth", quantity, **style)
                ax.axhline(growth_term(quantity, units), label=GROWTH_LABEL, **_figures.THEORY)
                ax.set_ylim(bottom=0)
                ax.set_title(f"$N$ = {units} units" if quantity == "regions" else "")
        caption = (
            f"Exact counts in {_figures.window(self.half_width)}, with two classes; "
            "He for ReLU and maxout-He for maxout."
        )
        _figures.finish(figure, axes, f"{caption} {_figures.spread(self.networks)}")
        yield "depth", figure
