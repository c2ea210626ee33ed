"""A question about one network on one chart."""

import pickle
from typing import Any, Generic

from .._geometry.chart import Chart
from .._network.network import Network
from .fingerprint import Fingerprint, fingerprint_of
from .partial import Answer, Partial
from .question import Question
from .tree import Tree


class Job(Generic[Answer]):
    """Its `tree` and its `fingerprint` are costly, so each is made when it is first called for.

    A finished checkpoint never needs the tree, and a search that is neither saved nor sent needs no
    fingerprint.
    """

    def __init__(self, question: Question[Answer], network: Network, chart: Chart) -> None:
        self.question, self.network, self._chart = question, network, chart
        # Before Python 3.12, a cached_property would make the set-ups of all threads wait for each other.
        self._tree: Tree | None = None
        self._fingerprint: Fingerprint | None = None

    def tree(self) -> Tree:
        if self._tree is None:
            self._tree = self.question.prepare(self.network, self._chart)
        return self._tree

    def fingerprint(self) -> Fingerprint:
        if self._fingerprint is None:
            self._fingerprint = fingerprint_of(self.question, self.network, self._chart)
        return self._fingerprint

    def definition(self) -> bytes:
        """All that a worker needs to set it up."""
        return pickle.dumps((self.question, self.network, self._chart))

    def bounds(self, partial: Partial[Answer]) -> tuple[Any, Any] | None:
        """What a search that stopped there has proved. Only those that prune know any bounds."""
        return self.question.bounds(self.tree(), partial) if self.question.prunes else None
