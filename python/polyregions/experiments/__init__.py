"""The experiments of Tseran and Montufar (2021) with exact counts, and the parts that they are made of.

`run` reproduces one of `NAMES`. `sweep` measures your own architectures and quantities, and a `Tracker`
follows counts through your own training loop.
"""

from .._base.public import publish as _publish
from ._architectures import split_units
from ._catalogue import NAMES, default_settings, run
from ._folder import load_results
from ._mnist import Digits, load_mnist
from ._results import Results
from ._sweep import sweep
from ._tracker import Tracker

__all__ = [
    "NAMES",
    "Digits",
    "Results",
    "Tracker",
    "default_settings",
    "load_mnist",
    "load_results",
    "run",
    "split_units",
    "sweep",
]
_publish(globals())
