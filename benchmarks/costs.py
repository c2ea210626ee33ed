"""Ordinary inputs that could cost far more than a generic twin: python benchmarks/costs.py [WORD...]

A ratio is CPU time for each region over the twin's, on one thread. Depth is compared for each region and
layer. Set-up is compared in seconds, and so is a question about outputs, with a count.
Exits with 1 if a ratio is above its limit.
"""

import argparse
import sys
import time
from functools import partial

import numpy as np
import polyregions as pr
from measuring import fastest


def cost(network, domain, question=pr.count_regions, seconds=0.25):
    """Microseconds for each of the regions that are found in so long."""
    start = time.process_time()
    try:
        question(network, domain, threads=1, timeout=seconds, progress=False)
        spent, regions = time.process_time() - start, pr.count_regions(network, domain, progress=False)
    except pr.TimeLimitError as stop:
        spent, regions = time.process_time() - start, stop.regions
    return spent / max(regions, 1) * 1e6


def set_up(network, domain):
    start = time.process_time()
    try:
        pr.count_regions(network, domain, threads=1, limit=0, progress=False)
    except pr.RegionLimitError:
        return (time.process_time() - start) * 1e6


def edited(network, edit):
    """`edit(index, W, b)` changes copies of each layer's weights in place."""
    arrays = [(np.array(layer.weights), np.array(layer.biases)) for layer in network.layers]
    for index, (W, b) in enumerate(arrays):
        edit(index, W, b)
    return pr.Network([type(layer)(*pair) for layer, pair in zip(network.layers, arrays, strict=True)])


def generic(inputs, seed=0):
    rng, width = np.random.default_rng(seed), 64 if inputs <= 2 else 32 if inputs <= 4 else 16
    shapes = [(width, inputs), (width, width), (width, width)]
    layers = [pr.ReLU(*(rng.normal(size=s) * (2 / n) ** 0.5 for s in ((m, n), m))) for m, n in shapes]
    return pr.Network(layers)


def repeated(inputs, factor):
    def repeat(_, W, b):
        half = len(W) // 2
        W[half:], b[half:] = factor * W[:half], factor * b[:half]

    network, box = generic(inputs), pr.Box.cube(inputs, 1)
    return cost(edited(network, repeat), box), cost(network, box)


def pruned(inputs, kept):
    rng = np.random.default_rng(1)

    def prune(index, W, b):
        W *= rng.random(W.shape) < (kept if index else 0.5)
        b *= 0

    network, box = generic(inputs), pr.Box.cube(inputs, 1)
    return cost(edited(network, prune), box), cost(network, box)


def large_box(inputs, half_width):
    network = generic(inputs)
    return cost(network, pr.Box.cube(inputs, half_width)), cost(network, pr.Box.cube(inputs, 1))


def equal_outputs(inputs, make_equal):
    network, box = (
        pr.init.he(inputs, [48 if inputs == 2 else 12] * 4, outputs=4, rng=0),
        pr.Box.cube(inputs, 5),
    )
    W, b = (make_equal(np.array(array)) for array in (network[-1].weights, network[-1].biases))
    twins = pr.Network([*network.layers[:-1], pr.Linear(W, b)]), network
    return tuple(cost(twin, box, pr.count_boundary_pieces) for twin in twins)


def deep(layers, seed):
    networks = (pr.init.he(2, [64] * depth, rng=seed) for depth in (layers, 20))
    return tuple(cost(network, pr.Box.cube(2, 5), seconds=1) / (len(network) - 1) for network in networks)


def residual_set_up(blocks=4, width=64):
    normal = np.random.default_rng(0).normal
    layers = [pr.Linear(normal(size=(width, 2)), normal(size=width))]
    for _ in range(blocks):
        block = len(layers)
        layers.append(pr.ReLU(normal(size=(width, width)) * (2 / width) ** 0.5, normal(size=width)))
        mixed = np.hstack([np.eye(width), normal(size=(width, width)) / (width * blocks) ** 0.5])
        layers.append(pr.Linear(mixed, sources=[block, block + 1]))
    twins = pr.Network(layers), pr.init.he(2, [width] * (2 * blocks + 1), rng=0)
    return tuple(set_up(twin, pr.Box.cube(2, 5)) for twin in twins)


def slice_set_up(directions=20):
    """The twin has the basis folded into its first layer, in floats."""
    rng, network = np.random.default_rng(0), pr.init.he(784, [32] * 3, rng=0)
    origin, basis = rng.random(784), np.linalg.qr(rng.normal(size=(784, directions)))[0].T
    first, window = network[0], pr.Box.cube(directions, 1e-4)
    folded = pr.ReLU(first.weights @ basis.T, first.weights @ origin + first.biases)
    return set_up(network, pr.Slice(origin, basis, window)), set_up(
        pr.Network([folded, *network[1:]]), window
    )


def against_count(inputs, widths, question):
    """`question(network, box)` gives what is timed."""
    network, box = pr.init.he(inputs, widths, rng=0), pr.Box.cube(inputs, 1)
    calls = question(network, box), partial(pr.count_regions, network, box)
    return tuple(fastest(partial(call, threads=1, progress=False))[1] * 1e6 for call in calls)


def least_after(*layers):
    return lambda network, box: partial(pr.minimize, network.then(pr.Network(layers)), box)


def plateau(network, box):
    """Half of the box is at the least value."""
    middle = np.median(network(np.random.default_rng(0).uniform(-1, 1, (999, network.inputs))))
    return least_after(pr.ReLU([[1]], [-middle]), pr.Linear([[0.3]], [0.1]))(network, box)


def less_itself(network, box):
    return partial(pr.output_range, network - network, box)


def level_pieces(network, box):
    return pr.level_set(network, box, level=network(np.zeros(network.inputs))[0]).count_pieces


# name: (the two costs, the limit of their ratio)
CASES = {
    **{f"depth-{layers}-seed{k}": (partial(deep, layers, k), 5) for layers in (50, 100) for k in range(5)},
    "set-up-residual": (residual_set_up, 30),
    "set-up-slice": (slice_set_up, 10),
    "outputs-plateau": (partial(against_count, 4, [20] * 3, plateau), 1.5),
    "outputs-tiny": (partial(against_count, 4, [20] * 3, least_after(pr.Linear([[2.0**-498]]))), 1.5),
    "outputs-offset": (partial(against_count, 4, [20] * 3, least_after(pr.Linear([[1]], [1e17]))), 1.5),
    "outputs-less-itself": (partial(against_count, 4, [20] * 3, less_itself), 1.5),
    "outputs-level-set": (partial(against_count, 50, [8, 7], level_pieces), 10),
}
for d in (2, 4, 6, 9):
    CASES |= {
        f"duplicated-{d}d": (partial(repeated, d, 1), 20),
        f"negated-{d}d": (partial(repeated, d, -1), 20),
        f"doubled-{d}d": (partial(repeated, d, 2), 20),
        f"pruned-tenth-{d}d": (partial(pruned, d, 0.1), 30),
        f"pruned-third-{d}d": (partial(pruned, d, 0.3), 30),
        **{f"box-1e{power}-{d}d": (partial(large_box, d, 10.0**power), 20) for power in (8, 14, 50, 200)},
        f"zero-outputs-{d}d": (partial(equal_outputs, d, np.zeros_like), 30),
        f"equal-outputs-{d}d": (partial(equal_outputs, d, lambda rows: rows[[0, 1, 0, 1]]), 30),
    }

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the cases whose names contain one of these")
    words, holds = parser.parse_args().words, True
    for name, (measure, limit) in CASES.items():
        if not words or any(word in name for word in words):
            own, twin = measure()
            holds &= own <= limit * twin
            print(
                f"{name:20} {own:10.2f} us, twin {twin:8.2f}: {own / twin:7.1f} x, limit {limit}", flush=True
            )
    sys.exit(not holds)
