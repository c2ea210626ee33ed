"""Estimating a count that is too large to make."""

import itertools
import math
import threading
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack

from .. import _core
from .._base.arguments import generator
from .._base.errors import InvalidInputError
from .._geometry.chart import Domain
from .._network.network import Network, checked_chart
from .._search.clock import Clock
from .._search.keywords import ListingKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.probes import Prober, mean_and_error
from .._search.progress import Bar
from .._search.question import Regions
from .._search.threads import Threads
from .._search.tree import Tree

_USUAL_SAMPLES = 200
_FEWEST_SAMPLES = 8
_USUAL_SECONDS = 4.0


@dataclass(frozen=True, repr=False)
class RegionEstimate:
    """What `estimate_regions` found. The counts are rounded to integers, which cannot overflow.

    Attributes
    ----------
    regions : int
        An unbiased estimate of the number of regions.
    standard_error : int
        Of `regions`, from the spread of the samples. It is 0 if they all agree, which proves nothing.
    interval : tuple of two ints
        A nominal 95% confidence interval: Student's, on a logarithmic scale.
    seconds : float
        The expected time of `count_regions` on one thread of this machine, or ``inf`` beyond 1e308.
    samples : int
        How many samples were averaged.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.RegionEstimate(31 * 10**400, 10**400, (29 * 10**400, 33 * 10**400), float("inf"), 200)
    RegionEstimate(regions=3.100e+401, standard_error=1.000e+400, interval=(2.900e+401, 3.300e+401), ...)
    """

    regions: int
    standard_error: int
    interval: tuple[int, int]
    seconds: float
    samples: int

    def __repr__(self) -> str:
        regions, error, low, high = (
            str(number) if number < 10**9 else f"{Decimal(number):.3e}"
            for number in (self.regions, self.standard_error, *self.interval)
        )
        return (
            f"RegionEstimate(regions={regions}, standard_error={error}, interval=({low}, {high}), "
            f"seconds={self.seconds:.3g}, samples={self.samples})"
        )


@spelled_out
def estimate_regions(
    network: Network,
    domain: Domain | None = None,
    *,
    samples: int | None = None,
    rng: Any = None,
    **keywords: Unpack[ListingKeywords],
) -> RegionEstimate:
    """Estimate `count_regions`, and the time that it would take, from random parts of its search.

    Each sample follows a few branches of the exact search and weights the regions that it reaches by the
    inverse of their probability. So the estimate is unbiased, and a thin region counts as much as a wide
    one. Its distribution has a long upper tail, though: an interval that misses is usually too low, and one
    whose standard error is over a fifth of the estimate is rough, and may be far too low.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
        The default is the whole space.
    samples : int, optional
        At least 2. The standard error falls with its square root. The default is 200, or fewer (down to 8)
        if those would take more than a few seconds.
    rng : int or numpy.random.Generator, optional
        The same seed and number of samples give the same estimate on any number of threads.
    threads, progress, timeout
        As in `count_regions`.
    limit : int, optional
        Raise `RegionLimitError` if one sample reaches more regions than this.

    Returns
    -------
    RegionEstimate

    Examples
    --------
    500 lines in general position cut the plane into 125,251 regions.

    >>> import polyregions as pr
    >>> net = pr.init.he(inputs=2, widths=[500], rng=0)
    >>> estimate = pr.estimate_regions(net, rng=0)
    >>> abs(estimate.regions - 125_251) < 4 * estimate.standard_error < 30_000
    True
    """
    if samples is not None and not (isinstance(samples, Integral) and samples >= 2):
        raise InvalidInputError(f"samples must be an integer, at least 2, or None, not {samples!r}")
    options = Options(**keywords)
    seed = int(generator(rng).integers(2**63))
    chart = checked_chart(network, domain)
    if chart is None:
        return RegionEstimate(0, 0, (0, 0), 0.0, 0)
    monitor = Monitor(options)
    with monitor.setting_up():
        tree = Regions().prepare(network, chart)
    return _summary(_draw_probes(tree, seed, samples and int(samples), monitor))


def _draw_probes(tree: Tree, seed: int, samples: int | None, monitor: Monitor) -> list[_core.Probe]:
    threads, caller, clock = monitor.options.thread_count, threading.current_thread(), Clock()
    indices, most_found = itertools.count(), 0
    probes: dict[int, _core.Probe] = {}

    def poll() -> None:
        pool.poll()
        if threading.current_thread() is caller:  # which draws the pilots
            monitor.check(0, finished=False)

    def draw(count: int) -> None:
        nonlocal most_found
        while (index := next(indices)) < count:
            probes[index] = probe = prober.draw(index)
            most_found = max(most_found, probe.found)

    def watch(finished: bool) -> None:
        monitor.check(most_found, finished)
        bar.show(len(probes))

    with closing(Bar(monitor.options.progress, unit=" samples")) as bar, Threads[None]() as pool:
        prober = Prober(tree, seed, poll)
        if samples is None:
            # Settled beforehand: stopping by the clock would favour quick samples, which are the low ones.
            affordable = _USUAL_SECONDS * threads * prober.pilots / (clock.seconds + 1e-9)
            samples = max(_FEWEST_SAMPLES, min(_USUAL_SAMPLES, int(affordable)))
        bar.total = samples
        pool.run_all(draw, [samples] * min(threads, samples), watch)
    return [probes[index] for index in range(samples)]


def _summary(probes: list[_core.Probe]) -> RegionEstimate:
    mean, error = mean_and_error([probe.log2_regions for probe in probes])
    seconds, _ = mean_and_error([probe.log2_seconds for probe in probes])
    factor = Fraction(math.exp(_student_quantile(len(probes) - 1) * (error / mean)))
    certain = max(1, *(probe.found for probe in probes))
    interval = max(certain, round(mean / factor)), max(certain, round(mean * factor))
    return RegionEstimate(
        round(mean), round(error), interval, float(seconds) if seconds < 1e308 else math.inf, len(probes)
    )


def _student_quantile(freedom: int) -> float:
    """The 97.5% point of Student's distribution, to within 1%."""
    return {1: 12.71, 2: 4.303, 3: 3.182, 4: 2.776}.get(freedom, 1.96 + 2.4 / freedom + 3 / freedom**2)
