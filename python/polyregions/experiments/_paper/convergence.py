"""Tseran and Montufar (2021), Figures 6 and 16."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..._base.arguments import assume
from .. import _figures
from .._architectures import INITS
from .._cells import Row
from .._experiment import Figures
from .._results import Results
from .._sweep import grid
from .on_mnist import OnMnist, draw_classifier


@dataclass(frozen=True)
class Convergence(OnMnist):
    """How fast maxout networks learn from each initialisation."""

    name = "convergence"
    quick: ClassVar[Row] = {
        "networks": 2,
        "units": 30,
        "depths": [3],
        "ranks": [2, 5],
        "epochs": 2,
        "images": 2048,
    }

    units: int = 200
    depths: tuple[int, ...] = (2, 5, 10)
    ranks: tuple[int, ...] = (2, 3, 5)
    inits: tuple[str, ...] = INITS

    def cases(self) -> list[Row]:
        assume(None not in self.ranks, "convergence compares initialisations of maxout units, so not ReLU")
        return grid(rank=self.ranks, depth=self.depths, init=self.inits)

    def measure(self, rng: np.random.Generator, rank: int, depth: int, init: str) -> list[Row]:
        return self.learning_curve(draw_classifier(init, self.units, depth, rank, rng), rng)

    def figures(self, results: Results, folder: Path) -> Figures:
        for stem, quantity in (("convergence", "loss"), ("convergence-accuracy", "accuracy")):
            figure, axes = _figures.panels(len(self.ranks), len(self.depths), sharey="col")
            for row, rank in zip(axes, self.ranks, strict=True):
                for ax, depth in zip(row, self.depths, strict=True):
                    for init in self.inits:
                        curve = results.where(rank=rank, depth=depth, init=init)
                        _figures.learning_curve(ax, curve, quantity, self.epochs, **_figures.init_style(init))
                    ax.set_title(f"{_figures.rank_name(rank)}, {_figures.depth_name(depth)}")
            _figures.finish(
                figure, axes, f"{self.units} units. {_figures.spread(self.networks)} {self.caption()}"
            )
            yield stem, figure
