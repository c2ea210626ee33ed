"""Searches for networks with many regions, or with much of anything else, and the best that we have found.

A network that a search returns proves a lower bound on the maximum. The maximum itself may be larger.
"""

from .._base.public import publish as _publish
from ._effort import Best
from ._most_regions import most_regions, record
from ._search import search

__all__ = ["Best", "most_regions", "record", "search"]
_publish(globals())
