"""Counting linear regions."""

from typing import Unpack

from .. import _core
from .._geometry.chart import Domain
from .._network.network import Network, checked_chart
from .._search.keywords import ListingKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.record import record_all
from .._search.tree import Tree


@spelled_out
def count_linear_regions(
    network: Network, domain: Domain | None = None, **keywords: Unpack[ListingKeywords]
) -> int:
    """Count the regions that are left after merging any two that share a facet and an affine map.

    A linear region is connected, and need not be convex. Regions with one map stay apart if they meet in less
    than a facet. On a flat domain, maps are compared on it alone.

    This holds every region in memory, each as its few differences from the one before.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
    threads, progress, timeout, limit
        As for `count_regions`. The limit is on regions before merging.

    Examples
    --------
    The unit ``relu(x) - relu(-x)`` switches at 0, but does not bend there.

    >>> import polyregions as pr
    >>> net = pr.Network([pr.ReLU([[1], [-1]]), pr.Linear([[1, -1]])])
    >>> pr.count_regions(net), pr.count_linear_regions(net)
    (2, 1)
    """
    options = Options(**keywords)
    chart = checked_chart(network, domain)
    if chart is None:
        return 0
    with Monitor(options, lambda: tree) as monitor:
        with monitor.setting_up():
            tree = Tree.of(network, chart, drop_unused=True)
        records: list[_core.MapRecord] = []
        regions = record_all(_core.MapRecord, records.append, tree, options, monitor)
        return _core.count_linear_regions(
            tree.problem, records, tree.cells, lambda: monitor.check(regions, finished=False)
        )
