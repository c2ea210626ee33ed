"""Random networks, initialised as in Tseran and Montufar (2021), Appendix J.

Each scheme returns a `Network` of hidden layers followed by a linear output layer, whose weights and biases
have variance ``2 / fan_in`` in every scheme.
"""

from .._base.public import publish as _publish
from ._samplers import mean_square_of_maximum
from ._schemes import he, many_regions, maxout_he, sphere, steinwart_shift

__all__ = ["he", "many_regions", "maxout_he", "mean_square_of_maximum", "sphere", "steinwart_shift"]
_publish(globals())
