"""Counts that do not list their regions, beside the walk that does: python benchmarks/shortcuts.py [WORD...]

The listing is stopped after two seconds. Its ratio, then marked ~, rests on the regions found by then.
`resonance-7` runs only if it is named.
"""

import itertools
import sys
import time

import polyregions as pr
from measuring import fastest, peak_megabytes
from polyregions import _core
from polyregions._geometry.chart import chart_of
from polyregions._search.question import Regions

LISTING_SECONDS = 2


def random_network(inputs, widths, half_width=50, **options):
    return pr.init.he(inputs, widths, rng=0, **options), half_width and pr.Box.cube(inputs, half_width)


def arrangement(normals):
    return pr.Network([pr.ReLU(list(normals))]), None


def resonance(n):
    return arrangement(itertools.islice(itertools.product([0, 1], repeat=n), 1, None))


CASES = {
    "2d-100-100": lambda: random_network(2, [100, 100]),
    "3d-32-32-32": lambda: random_network(3, [32] * 3),
    "4d-32-32": lambda: random_network(4, [32, 32]),
    "6d-14-14": lambda: random_network(6, [14, 14]),
    "5d-60": lambda: random_network(5, [60]),
    "8d-24": lambda: random_network(8, [24]),
    "5d-36-rank2": lambda: random_network(5, [36], rank=2),
    "4d-40-rank3": lambda: random_network(4, [40], rank=3),
    "3d-60-rank5": lambda: random_network(3, [60], rank=5),
    "8d-24-space": lambda: random_network(8, [24], None),
    "resonance-6": lambda: resonance(6),
    "threshold-6": lambda: arrangement((1, *signs) for signs in itertools.product([-1, 1], repeat=6)),
    "resonance-7": lambda: resonance(7),
}


def listing(network, domain):
    """CPU seconds for each region, and whether it finished."""
    tree = Regions().prepare(network, chart_of(domain, network.inputs))
    start = time.process_time()
    walk = _core.Walk(
        tree.problem,
        [b""],
        True,
        tree.cells,
        1,
        None,
        lambda *_: time.process_time() < start + LISTING_SECONDS,
    )
    walk.forgo_sections()
    walk.count()
    return (time.process_time() - start) / walk.regions, not walk.unfinished


def report(name):
    problem = CASES[name]()
    regions, seconds = fastest(lambda: pr.count_regions(*problem, threads=1, progress=False))
    each, finished = listing(*problem)
    print(
        f"{name:12} {regions:>12,} regions {seconds:8.3f} s {1e9 * seconds / regions:6.0f} ns each; "
        f"listing takes {'~' * (not finished)}{each * regions / seconds:,.1f} x; {peak_megabytes():.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    words = sys.argv[1:]
    for name in CASES:
        if any(word in name for word in words) if words else name != "resonance-7":
            report(name)
