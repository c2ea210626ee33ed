"""Outputs that are level, tiny or far from zero: the answers are those of every region, and come cheaply."""

import math
from fractions import Fraction

import numpy as np
import plain_outputs
import polyregions as pr
import pytest
from polyregions._network.network import checked_chart
from polyregions._questions.extremes import Maximum
from polyregions._search.partial import ROOT

GAP = Fraction(1, 10**40)


def hardtanh(W, b, **keywords):
    return pr.PiecewiseLinear(W, b, [-1, 1], [-1, 1], left_slope=0, right_slope=0, **keywords)


def degenerate_network(seed):
    """Small integers make plateaus, ties and dead layers. Some layers are repeated, scaled or shifted."""
    rng, layers, widths = np.random.default_rng(seed), [], [2]

    def small(*shape):
        return rng.choice(np.array([-2, -1, -1, 0, 0, 1, 1, Fraction(1, 3)], object), shape)

    for units in (2, *rng.integers(1, 3, rng.integers(1, 4)), 1):
        sources = sorted({len(layers), rng.integers(len(widths)) if rng.random() < 0.3 else len(layers)})
        reads = sum(widths[source] for source in sources)
        scale = rng.choice([1, Fraction(1, 2**498), GAP, 2**70], p=[0.85, 0.05, 0.05, 0.05])
        offset = rng.choice([0, 10**17, -(10**17)], p=[0.9, 0.07, 0.03])
        W, b = small(units, 3, reads) * scale, small(units, 3) * scale + offset
        W[:, 2] *= int(rng.random() < 0.3)
        w = W[:, 0], b[:, 0]
        layer = rng.choice(
            [
                *[pr.ReLU(*w, sources=sources)] * 3,
                *[hardtanh(*w, sources=sources), pr.Maxout(W, b, sources=sources)] * 2,
                pr.PiecewiseLinear(*w, [-1, 0, 1], small(3), left_slope=0, right_slope=-1, sources=sources),
                pr.PiecewiseLinear(*w, [0], [1], left_slope=2, right_slope=2, sources=sources),
                pr.Abs(*w, sources=sources),
                *[pr.Linear(*w, sources=sources)] * (1 + 8 * (units == 1)),
            ]
        )
        for _ in range(1 + (rng.random() < 0.2)):
            layers.append(layer)
            widths.append(units)
    return pr.Network(layers)


def search_above(network, domain, sign, known):
    """What the walk finds from a known value, and the walk itself."""
    question = Maximum(0, sign)
    tree = question.prepare(network, checked_chart(network, domain))
    return tree.walk(lambda walk: (question.improve(walk, (known, None))[0], walk), [ROOT]).answer


@pytest.mark.parametrize("seed", range(30))
def test_degenerate_networks_against_every_region(seed, on_cells):
    network, domain = degenerate_network(seed), [pr.Box.cube(2, 3), None, pr.Box([0, -1], [5, 1])][seed % 3]
    regions = list(pr.regions(network, domain))
    ranges = [plain_outputs.extremes([region], 0) for region in regions]
    asked = on_cells(network, domain)
    for sign, extreme in (-1, pr.minimize), (1, pr.maximize):
        peaks = [sign * ends[sign > 0] for ends in ranges]
        value, x = extreme(*asked, threads=1)
        assert sign * value == max(peaks)
        assert abs(value) == math.inf or plain_outputs.value_at(network, domain, x)[0] == value
        for peak in sorted(set(peaks) - {math.inf})[-3:]:
            assert search_above(*asked, sign, peak)[0] == max(peaks)
            for level in peak - GAP, peak, peak + GAP:
                found = pr.preimage(*asked, target=plain_outputs.beyond(network, 0, sign * level, sign))
                assert found.count_pieces(threads=1) == sum(other >= level for other in peaks)
                assert found.is_empty(threads=1) == (level > max(peaks))
                crossing = sum(least <= sign * level <= most for least, most in ranges)
                assert pr.level_set(*asked, level=sign * level).count_pieces(threads=1) == crossing


BASE, BOX = pr.init.he(3, [12, 12], outputs=4, rng=0), pr.Box.cube(3, 1)
SCORES = BASE(np.random.default_rng(0).uniform(-1, 1, (999, 3)))
EYE, HIGH, SUM = np.eye(4), np.quantile(SCORES, 0.8, axis=0), pr.Linear([[0.3, 0.1, 0.7, 0.9]], [0.1])
DEAD = pr.ReLU(EYE, -HIGH)


def after(*layers):
    return pr.Network([*BASE.layers, *layers])


PLATEAUS = {
    "dead": after(DEAD, SUM),
    "dead earlier": after(DEAD, pr.LeakyReLU(np.full((4, 4), 0.1), [-1, 0.3, 0.1, 2]), SUM),
    "hardtanh": after(hardtanh(EYE, -HIGH - 1), SUM),
    "maxout": after(pr.Maxout(np.stack([EYE, 0 * EYE], 1), np.stack([0 * HIGH, HIGH], 1)), SUM),
    "a - a": after(SUM) - after(SUM),
}


@pytest.mark.parametrize("name", PLATEAUS)
def test_a_plateau_ends_the_search_at_once(name):
    network = PLATEAUS[name]
    least = min(network.exact(x)[0] for x in np.random.default_rng(0).uniform(-1, 1, (30, 3)))
    assert pr.minimize(network, BOX, threads=1, limit=5).value == least
    assert pr.maximize(-network, BOX, threads=1, limit=5).value == -least
    below = plain_outputs.beyond(network, 0, least - GAP, -1)
    assert pr.preimage(network, BOX, target=below).is_empty(threads=1, limit=5)


@pytest.mark.parametrize("name", ["dead", "hardtanh"])
def test_a_plateau_that_only_the_domain_makes_lowest_needs_no_exact_vertex(name):
    """A unit that would lead further down is off in the box."""
    network = PLATEAUS[name] - after(pr.ReLU(EYE[:1], [-SCORES[:, 0].max() - 1]))
    least = pr.minimize(PLATEAUS[name], BOX).value
    value, walk = search_above(network, BOX, -1, -least)
    assert (value, walk.exact) == (-least, 0)
    assert walk.regions < pr.count_regions(network, BOX) / 10


@pytest.mark.parametrize(
    ("layers", "scale", "offset"),
    [
        ([pr.Linear([[2.0**-498]])], Fraction(1, 2**498), 0),
        ([pr.Linear([[2.0**600]], [1]), pr.Linear([[2.0**600]])], 2**1200, 2**600),
        ([pr.Linear([[1]], [1e17]), pr.Linear([[3]])], 3, 3 * 10**17),
        ([pr.ReLU([[1]], [1e17])], 1, 10**17),
        ([pr.Linear([[2.0**-600]]), pr.ReLU([[1]], [2.0**-590])], Fraction(1, 2**600), Fraction(1, 2**590)),
    ],
)
def test_scales_and_offsets_do_not_hinder_pruning(layers, scale, offset):
    moved, most = after(SUM, *layers), pr.maximize(after(SUM), BOX).value * scale + offset
    few = pr.count_regions(BASE, BOX) // 4
    assert pr.maximize(moved, BOX, threads=1, limit=few).value == most
    above = plain_outputs.beyond(moved, 0, most + scale * GAP)
    assert pr.preimage(moved, BOX, target=above).is_empty(threads=1, limit=few)
    with pytest.raises(pr.RegionLimitError) as stop:
        pr.maximize(moved, BOX, threads=1, limit=0)
    assert offset - 100 * scale < stop.value.bounds[0] <= most <= stop.value.bounds[1]


@pytest.mark.parametrize(
    ("width", "layer"),
    [
        (1e18, pr.Linear([[1]])),
        (1, pr.Linear([[1e18]])),
        (1, pr.Linear([[1]], [-1e18])),
        (1, pr.LeakyReLU([[1]], slope=1e18)),
        (1, pr.PiecewiseLinear([[1]], [0], [0], [-1e18], left_slope=0, right_slope=1)),
        (1, pr.PiecewiseLinear([[1]], [0], [-1e18], [0], left_slope=0, right_slope=-1)),
    ],
)
def test_an_offset_that_the_domain_outweighs_keeps_its_kink(width, layer):
    assert pr.minimize(pr.Network([layer, pr.ReLU([[1]], [1e17])]), pr.Box.cube(1, width)).value == 0


def test_an_offset_short_of_a_breakpoint_keeps_its_kink():
    layer = pr.PiecewiseLinear([[1]], [1e17], [1e17], [0], left_slope=0, right_slope=1)
    assert pr.output_range(pr.Network([layer]), pr.Box.cube(1, 1), output=0) == (0, 1)
