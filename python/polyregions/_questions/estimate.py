"""Estimating a count that is too large to make."""

import itertools
import math
import sys
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, Unpack

from .. import _core
from .._base.arguments import assume, generator, real
from .._base.display import short_fields
from .._base.errors import InvalidInputError, StoppedError, quoted
from .._geometry.chart import Domain
from .._network.network import Network, checked_chart
from .._search.clock import Clock
from .._search.keywords import ListingKeywords, spelled_out
from .._search.monitor import Monitor
from .._search.options import Options
from .._search.probes import Prober, least_mean, mean_and_error
from .._search.progress import Bar
from .._search.question import Regions
from .._search.threads import Threads
from .._search.tree import Tree

_USUAL_SAMPLES = 200
_FEWEST_SAMPLES = 8
_FEWEST_TO_JUDGE = 50  # samples, before their standard error may end the sampling
_USUAL_SECONDS = 4.0


@short_fields
@dataclass(frozen=True)
class RegionEstimate:
    """What `estimate_regions` found. The counts are rounded to integers, which cannot overflow.

    Attributes
    ----------
    regions : int
        An unbiased estimate of the number of regions.
    standard_error : int
        Of `regions`, from the spread of the samples. It is 0 if they all agree, which proves nothing.
        That of a single sample is the sample itself.
    interval : tuple of two ints
        A nominal 95% confidence interval: Student's, on a logarithmic scale.
    seconds : float
        The expected time of `count_regions` on one thread of this machine, or ``inf`` beyond 1e308.
    samples : int
        How many samples were averaged.
    at_least : int
        The count is at least this with probability 95%, however the samples are distributed, and whatever
        ended the sampling. It is 0 in an estimate that was pickled without it.

    Examples
    --------
    >>> import polyregions as pr
    >>> pr.RegionEstimate(31 * 10**400, 10**400, (29 * 10**400, 33 * 10**400), float("inf"), 200)
    RegionEstimate(regions=≈3.10e+401, standard_error=≈1.00e+400, interval=(≈2.90e+401, ≈3.30e+401), ...)
    """

    regions: int
    standard_error: int
    interval: tuple[int, int]
    seconds: float
    samples: int
    at_least: int = 0


@spelled_out
def estimate_regions(
    network: Network,
    domain: Domain | None = None,
    *,
    samples: int | None = None,
    rtol: float | None = None,
    rng: Any = None,
    **keywords: Unpack[ListingKeywords],
) -> RegionEstimate:
    """Estimate `count_regions`, and the time that it would take, from random parts of its search.

    Each sample follows a few branches of the exact search and weights the regions that it reaches by the
    inverse of their probability. So the estimate is unbiased, and a thin region counts as much as a wide
    one. Its distribution has a long upper tail, though: an interval that misses is usually too low, and one
    whose standard error is over a fifth of the estimate is rough, and may be far too low. The
    result's `at_least` holds even then.

    Parameters
    ----------
    network : Network
    domain : Box, Polyhedron or Slice, optional
        The default is the whole space.
    samples : int, optional
        At least 2. The standard error falls with its square root. The default is 200, or fewer (down to 8)
        if those would take more than a few seconds.
    rtol : float, optional
        Sample until the standard error is at most this share of the estimate, which is first judged after 50
        samples. `samples` is then an upper limit, and by default there is none.
    rng : int or numpy.random.Generator, optional
        With `samples` or `rtol`, the same seed gives the same estimate on any number of threads.
    threads, progress, timeout
        As in `count_regions`. The error of a stop, and the `KeyboardInterrupt` of Ctrl-C, have an attribute
        `estimate`, from the samples before the first unfinished one. It is None if there are none.
    limit : int, optional
        Raise `RegionLimitError` if one sample reaches more regions than this.

    Returns
    -------
    RegionEstimate

    Examples
    --------
    >>> import polyregions as pr
    >>> net = pr.init.he(inputs=2, widths=[100, 100], rng=0)
    >>> count, estimate = pr.count_regions(net), pr.estimate_regions(net, samples=200, rng=0)
    >>> abs(estimate.regions - count) < 4 * estimate.standard_error < count / 5
    True
    >>> 0.9 * count < pr.estimate_regions(net, rtol=0.01, rng=0).at_least <= count
    True
    """
    if samples is not None and not (isinstance(samples, Integral) and samples >= 2):
        raise InvalidInputError(f"samples must be an integer, at least 2, or None, not {quoted(samples)}")
    share = None if rtol is None else Fraction(real("rtol", rtol))
    assume(share is None or share < 1, f"rtol must be below 1, not {quoted(rtol)}")
    monitor = Monitor(Options(**keywords))
    seed = int(generator(rng).integers(2**63))
    probes: dict[int, _core.Probe] = {}
    try:
        if (chart := checked_chart(network, domain)) is None:
            return RegionEstimate(0, 0, (0, 0), 0.0, 0)
        with monitor.setting_up():
            tree = Regions().prepare(network, chart)
        _draw_probes(probes, tree, seed, samples and int(samples), share, monitor)
        return _summary(probes)
    except (StoppedError, KeyboardInterrupt) as stop:
        vars(stop)["estimate"] = _summary(probes) if 0 in probes else None
        raise


def _draw_probes(
    probes: dict[int, _core.Probe],
    tree: Tree,
    seed: int,
    samples: int | None,
    rtol: Fraction | None,
    monitor: Monitor,
) -> None:
    """Fill `probes` in rounds, whose lengths depend on earlier rounds alone, and so not on the threads."""
    threads, caller, clock = monitor.options.thread_count, threading.current_thread(), Clock()
    most_found = 0

    def poll() -> None:
        pool.poll()
        if threading.current_thread() is caller:  # which draws the pilots
            monitor.check(0, finished=False)

    def draw(indices: Iterator[int]) -> None:
        nonlocal most_found
        for index in indices:
            probes[index] = probe = prober.draw(index)
            most_found = max(most_found, probe.found)

    def watch(finished: bool) -> None:
        monitor.check(most_found, finished)
        bar.show(len(probes))

    with closing(Bar(monitor.options.progress, unit=" samples")) as bar, Threads[None]() as pool:
        prober = Prober(tree, seed, poll)
        if samples is None and rtol is None:
            # Settled beforehand: stopping by the clock would favour quick samples, which are the low ones.
            affordable = _USUAL_SECONDS * threads * prober.pilots / (clock.seconds + 1e-9)
            samples = max(_FEWEST_SAMPLES, min(_USUAL_SAMPLES, int(affordable)))
        while not (done := len(probes)) or rtol:
            bar.total = min(samples or sys.maxsize, _samples_needed(probes, rtol) if rtol else sys.maxsize)
            if bar.total == done:
                break
            monitor.check(most_found, finished=not done)
            goal = min(bar.total, 2 * done or bar.total)
            pool.run_all(draw, [iter(range(done, goal))] * min(threads, goal - done), watch)


def _samples_needed(probes: dict[int, _core.Probe], rtol: Fraction) -> int:
    """A guess at how many bring the standard error down to `rtol`: those there are, if they do."""
    if not probes:
        return _FEWEST_TO_JUDGE
    mean, error = map(round, mean_and_error([probes[index].log2_regions for index in range(len(probes))]))
    excess = error / (rtol * max(mean, 1))
    return len(probes) if excess <= 1 else math.ceil(len(probes) * max(excess**2, Fraction(9, 8)))


def _summary(drawn: dict[int, _core.Probe]) -> RegionEstimate:
    """Of the samples before the first unfinished one. Those after it were kept for being quick, hence low."""
    probes = [drawn[index] for index in itertools.takewhile(drawn.__contains__, itertools.count())]
    logarithms, count = [probe.log2_regions for probe in probes], len(probes)
    mean, error = mean_and_error(logarithms)
    seconds, _ = mean_and_error([probe.log2_seconds for probe in probes])
    factor = Fraction(math.exp(_student_quantile(max(1, count - 1)) * (error / mean)))
    certain = max(1, *(probe.found for probe in probes))
    return RegionEstimate(
        round(mean),
        round(error),
        (max(certain, round(mean / factor)), max(certain, round(mean * factor))),
        float(seconds) if seconds < 1e308 else math.inf,
        count,
        max(certain, least_mean(logarithms)),
    )


def _student_quantile(freedom: int) -> float:
    """The 97.5% point of Student's distribution, to within 1%."""
    return {1: 12.71, 2: 4.303, 3: 3.182, 4: 2.776}.get(freedom, 1.96 + 2.4 / freedom + 3 / freedom**2)
