"""Tseran and Montufar (2021), Figure 15."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..._base.arguments import assume
from ...init import steinwart_shift
from .. import _figures
from .._architectures import INITS
from .._cells import Row
from .._experiment import Figures
from .._results import Results
from .._sweep import grid
from .on_mnist import OnMnist, draw_classifier


@dataclass(frozen=True)
class Steinwart(OnMnist):
    """Whether moving the kinks into the data, by Steinwart's shift, helps training."""

    name = "steinwart"
    quick: ClassVar[Row] = {
        "networks": 2,
        "units": 30,
        "inits": ["he", "maxout_he"],
        "epochs": 2,
        "images": 512,
    }

    units: int = 200
    depth: int = 5
    rank: int = 5
    inits: tuple[str, ...] = INITS

    def cases(self) -> list[Row]:
        assume(self.rank is not None, "steinwart compares initialisations of maxout units, so not ReLU")
        return grid(init=self.inits, shifted=(False, True))

    def measure(self, rng: np.random.Generator, init: str, shifted: bool) -> list[Row]:
        network = draw_classifier(init, self.units, self.depth, self.rank, rng)
        if shifted:
            network = steinwart_shift(network, self.digits.train_images, rng=rng.spawn(1)[0])
        return self.learning_curve(network, rng)

    def figures(self, results: Results, folder: Path) -> Figures:
        figure, axes = _figures.panels(2, len(self.inits), sharey="row")
        for column, init in zip(axes.T, self.inits, strict=True):
            column[0].set_title(_figures.INIT_NAMES[init])
            for ax, quantity in zip(column, self.quantities, strict=True):
                for index, label in enumerate(("as drawn", "with Steinwart's shift")):
                    curve = results.where(init=init, shifted=bool(index))
                    _figures.learning_curve(
                        ax, curve, quantity, self.epochs, label=label, **_figures.style(index)
                    )
        architecture = _figures.architecture(self.units, self.depth, self.rank)
        _figures.finish(figure, axes, f"{architecture}. {_figures.spread(self.networks)} {self.caption()}")
        yield "steinwart", figure
