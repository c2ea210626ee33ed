"""Decision regions by their definition, on the oracle's regions."""

import numpy as np
import oracle
import polyregions as pr
import ppl


def class_of(outputs):
    scores = list(outputs) if len(outputs) > 1 else [0, *outputs]
    return scores.index(max(scores))


def closed(polyhedron):
    closure = ppl.NNC_Polyhedron(polyhedron)
    closure.topological_closure_assign()
    return closure


def cover(network, domain, label, ties=False):
    """Closed convex sets whose union is the decision region. With `ties`, the class wins all of those."""
    found = []
    for region in oracle.regions(network, domain):
        scores = region.outputs if network.outputs > 1 else np.vstack([0 * region.outputs, region.outputs])
        part = closed(region.polyhedron)
        for rival, form in enumerate(scores):
            lead = oracle._expression(scores[label] - form)
            part.add_constraint(lead > 0 if rival < label and not ties else lead >= 0)
        if not part.is_empty():
            found.append(closed(part))
    return found


def pieces(network, domain, convex_sets):
    """For the pattern of each region that meets the sets, its largest intersections with them."""
    found = {}
    for region in oracle.regions(network, domain):
        kept = []
        for convex in convex_sets:
            part = closed(region.polyhedron)
            part.intersection_assign(convex)
            if not part.is_empty() and not any(other.contains(part) for other in kept):
                kept = [other for other in kept if not part.contains(other)] + [part]
        if kept:
            found[region.pattern] = [pr.Polyhedron.from_pplpy(part) for part in kept]
    return found


def tied_network(seed, inputs):
    """Small integers, with outputs that repeat, die, or touch without crossing."""
    rng = np.random.default_rng(seed)

    def small(*shape):
        return rng.choice([-1, 0, 1], shape, p=[0.3, 0.35, 0.35])

    biased, width, outputs = rng.random() < 0.7, 5 - inputs // 2, rng.integers(1, 4)
    layers = [(pr.ReLU if rng.random() < 0.7 else pr.Abs)(small(width, inputs), small(width) * biased)]
    if (kind := rng.integers(4)) == 0:
        layers.append(pr.Maxout(small(2, 3, width), small(2, 3) * biased))
    elif kind == 1:
        layers.append(pr.ReLU(small(3, width), small(3) * biased))
    last = pr.ReLU if kind == 2 else pr.Linear
    return pr.Network([*layers, last(small(outputs, layers[-1].units), small(outputs) * (seed % 5 == 0))])
