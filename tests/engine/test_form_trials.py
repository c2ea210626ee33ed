"""The float forms of every node enclose the rational ones, whatever states and limbs came before."""

from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import settings
from nearly_degenerate import generic
from polyregions import _core
from polyregions._geometry.chart import chart_of
from test_error_bounds import check_features
from test_limbs import LINE, NUMBERS, residual_twins
from walks import prepare

Summing = _core.testing.Summing
SUMMINGS = list(Summing.__members__.values())
ROUNDS = settings().max_examples
NEVER = -1


def check_forms(trial):
    return sum(map(check_features, trial.snapshots()))


def check_sum(layers, limbs, summing=Summing.in_limbs):
    """With every hinge on."""
    trial = _core.testing.FormTrial(prepare(pr.Network(layers), LINE))
    trial.update(
        [1] * sum(layer.units for layer in layers if type(layer) is not pr.Linear), limbs, summing, NEVER
    )
    assert check_forms(trial) == sum(map(len, trial.snapshots()))


def patterns(rng, network):
    """Without end, and each like the one before. They need not be those of regions."""
    units = sum(layer.units for layer in network.layers if type(layer) is not pr.Linear)
    pattern = rng.integers(2, size=units)
    while True:
        yield pattern.tolist()
        pattern[rng.integers(units, size=2)] ^= 1


def wander(rng, problem, network, steps):
    """Returns how many forms it could check."""
    trial, checked = _core.testing.FormTrial(problem), 0
    for step, pattern in zip(range(steps), patterns(rng, network), strict=False):
        if step % 3 == 0:  # a change of limbs makes a node start afresh
            limbs = rng.choice([1, 1, 2, 3, 6], size=rng.integers(1, 4)).tolist()
        trial.update(pattern, limbs, SUMMINGS[rng.integers(3)], NEVER)
        checked += check_forms(trial)
    return checked


def any_layers(rng, numbers, width, depth, reads=None):
    """Each unit has weights on so many columns of each source, or on all."""
    layers = []
    for index in range(depth):
        sources = sorted({index, int(rng.integers(index + 1))})
        kind = [pr.ReLU, pr.LeakyReLU, pr.Maxout, pr.Linear][rng.integers(4 if index else 3)]
        shape = (width, 2) if kind is pr.Maxout else (width,)
        parts = [numbers(rng, (*shape, width if source else 1)) for source in sources]
        for part in parts if reads else []:
            part *= rng.random(part.shape).argsort() < rng.choice(reads)
        slope = {"slope": numbers(rng, 1)[0]} if kind is pr.LeakyReLU else {}
        biases = numbers(rng, shape) * int(rng.integers(2))
        layers.append(kind(np.concatenate(parts, axis=-1), biases, sources=sources, **slope))
    return pr.Network(layers)


def extreme(exponents, exact=False):
    def numbers(rng, shape):
        entries = generic(rng, shape) * (rng.random(shape) < 0.6)
        entries *= Fraction(2) ** rng.choice(exponents, shape).astype(object)
        return entries if exact else entries.astype(float)

    return numbers


@pytest.mark.parametrize(
    "numbers",
    [
        extreme([0, -390]),
        extreme([0, -300, -700, -1060]),
        extreme([-700, 0, 700]),
        extreme([-600, 0, 1023]),
        extreme([0, 500, -1000, -1060], exact=True),
    ],
    ids=["small", "faint", "both ways", "overflowing", "fractions"],
)
def test_weights_at_the_ends_of_the_range(numbers):
    rng, checked = np.random.default_rng(0), 0
    for _ in range(ROUNDS // 2):
        network = any_layers(rng, numbers, width=2, depth=4)
        checked += wander(rng, prepare(network, LINE), network, steps=4)
    assert checked > 20 * ROUNDS


@pytest.mark.parametrize("seed", range(ROUNDS // 12))
@pytest.mark.parametrize("width, reads", [(5, None), (56, [1, 3])], ids=["dense", "sparse"])
def test_changes_reach_all_that_they_should(width, reads, seed):
    rng = np.random.default_rng(seed)
    network = any_layers(rng, NUMBERS["doubles"], width, 4, reads)
    assert wander(rng, prepare(network, LINE), network, steps=9 if reads else 30) > 0


@pytest.mark.parametrize("numbers", ["doubles", "fractions"])
def test_an_interrupted_update_is_made_good_by_the_next(numbers):
    rng = np.random.default_rng(0)
    native, unrolled, segment = residual_twins(0, NUMBERS[numbers], side=3)
    problem = _core.Problem(native, chart_of(segment, unrolled.inputs).native, True, None)
    trial, stops, states = _core.testing.FormTrial(problem), 0, patterns(rng, unrolled)
    for polls in range(8):
        limbs = [1 + polls // 2]
        stops += not trial.update(next(states), limbs, Summing.in_limbs, polls)
        assert trial.update(next(states), limbs, Summing.in_limbs, NEVER)
        assert check_forms(trial) > 0
    assert stops >= 4


def test_an_interruption_while_a_node_changes_its_limbs():
    """The old forms stay true while limbs are added, and a convolution's terms are not kept as they go."""
    rng = np.random.default_rng(0)
    native, unrolled, segment = residual_twins(0, NUMBERS["doubles"], side=6)
    problem = _core.Problem(native, chart_of(segment, unrolled.inputs).native, True, None)
    trial, states = _core.testing.FormTrial(problem), patterns(rng, unrolled)
    pattern = next(states)
    trial.update(pattern, [2], Summing.in_limbs, NEVER)
    assert not trial.update(pattern, [3], Summing.in_limbs, 2)
    assert check_forms(trial) > 0

    nodes = len(trial.snapshots())
    for node in range(nodes):
        limbs = [1 + (other == node) for other in range(nodes)]
        for polls in range(4):
            trial.update(next(states), limbs, Summing.in_limbs, NEVER)
            trial.update(pattern := next(states), limbs, Summing.in_limbs, polls)
            trial.update(pattern, [1], Summing.in_limbs, NEVER)
            check_features(trial.snapshots()[node])


@pytest.mark.parametrize("summing", SUMMINGS)
@pytest.mark.parametrize("bias", [0, 1])
def test_terms_that_one_double_loses_one_by_one(bias, summing):
    """Each is just below half a unit in the last place of the first term, or of the bias."""
    weights = np.full((1, 200), 0.99 * 2.0**-53)
    weights[0, 0] = 1 - bias
    check_sum([pr.ReLU(np.zeros((200, 1)), np.ones(200)), pr.Linear(weights, [bias])], [1], summing)


@pytest.mark.parametrize("limbs", [2, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_leftovers_that_would_outgrow_their_level(limbs, sign):
    """All terms are alike, so what the first level leaves of each is the same, and near its greatest."""
    terms = 4000
    weights = sign * (1 + np.linspace(0.4, 0.499, 8)[:, None] * 2.0**-38) * np.ones(terms)
    check_sum([pr.Linear(np.full((terms, 1), 1 + 2.0**-52)), pr.Linear(weights)], [limbs])


@pytest.mark.parametrize("limbs", [[6], [6, 6, 2], [6, 6, 3]])
def test_a_form_whose_first_limb_is_not_its_largest(limbs):
    """The first two levels of a sum cancel each other, which leaves all its digits in later limbs."""
    unit = 2.0**-49  # in the last place of the first level
    cancelling = [1, -1, 5 / 8 * unit, -5 / 16 * unit, -5 / 16 * unit]
    sums = pr.Linear([[*cancelling, 2.0**-exponent / 3] for exponent in (125, 118, 110)])
    check_sum([pr.Linear(np.ones((6, 1))), sums, pr.Linear([[0.7, 0.3, -0.9]])], limbs)


@pytest.mark.parametrize("summing", SUMMINGS)
def test_a_steep_slope_magnifies_an_error(summing):
    check_sum([pr.PiecewiseLinear([["1/3"]], [0], [0], [0], 0, 2**30), pr.Linear([[1]])], [1], summing)


@pytest.mark.parametrize("exponent, limbs", [(1060, 1), (1000, 2)])
def test_a_fraction_whose_digits_are_too_small_for_doubles(exponent, limbs):
    network = pr.Network([pr.Linear([[2.0**900]]), pr.Linear([[Fraction(1, 3 * 2**exponent)]])])
    trial = _core.testing.FormTrial(prepare(network, LINE))
    trial.update([], [limbs], Summing.in_limbs, NEVER)
    assert check_forms(trial) > 0


def test_a_change_that_only_a_skip_connection_passes_on():
    """The connection is sparse, so it changes a few of the forms that the dense sum starts from."""
    last = pr.Linear([[1, *[0] * 19, 1]], sources=[1, 2])
    layers = [pr.ReLU(np.ones((20, 1))), pr.ReLU([[1]], sources=[0]), last]
    trial = _core.testing.FormTrial(prepare(pr.Network(layers), LINE))
    for first in (0, 1):
        trial.update([first, *[0] * 20], [1], Summing.in_limbs, NEVER)
        assert check_forms(trial) > 0


def test_a_dropped_limb_that_is_larger_than_those_kept():
    trial = _core.testing.FormTrial(prepare(pr.Network([pr.Linear([["1/3"]]), pr.Linear([[5]])]), LINE))
    trial.update([], [3], Summing.in_limbs, NEVER)
    trial.swap_limbs(0)
    trial.update([], [3, 2], Summing.in_limbs, NEVER)
    assert check_forms(trial) > 0


def test_an_update_replaces_forms_that_were_overwritten():
    """Nothing that the node reads has changed, so only its own mark says that it is stale."""
    trial = _core.testing.FormTrial(prepare(pr.Network([pr.ReLU([[1]]), pr.Linear([[3]])]), LINE))
    trial.update([1], [1], Summing.in_limbs, NEVER)
    before = trial.snapshots()
    trial.overwrite(2)
    assert trial.snapshots() != before
    trial.update([1], [1], Summing.in_limbs, NEVER)
    assert trial.snapshots() == before


def test_forms_rounded_from_exact_ones_make_later_forms_accurate():
    big = Fraction(2**40, 3)
    layers = [pr.Linear([[1]], [big]), pr.Linear([[1]], [-big]), pr.Linear([[3]])]
    trial = _core.testing.FormTrial(prepare(pr.Network(layers), LINE))
    trial.update([], [1], Summing.in_limbs, NEVER)
    assert trial.snapshots()[2][0][-1] > 2.0**-20
    trial.round_from_exact(1)
    trial.update([], [1], Summing.in_limbs, NEVER)
    assert trial.snapshots()[2][0][-1] < 2.0**-40
    assert check_forms(trial) > 0


@pytest.mark.parametrize("limbs", [[3, 2, 2], [3, 3, 2], [6, 2, 6], [6, 6, 2]])
def test_limbs_that_a_later_node_drops(limbs):
    rng = np.random.default_rng(0)
    check_sum([pr.ReLU(generic(rng, (3, 1)), generic(rng, 3)), pr.Linear(generic(rng, (3, 3)))], limbs)


@pytest.mark.parametrize("summing", SUMMINGS)
@pytest.mark.parametrize("limbs", [1, 2, 3])
@pytest.mark.parametrize("slope", [1, 2.0**-700, 3 * 2.0**100])
@pytest.mark.parametrize("weight", [1, 2.0**-390, 2.0**-700, 2.0**900])
def test_a_product_that_underflows(weight, slope, limbs, summing):
    tiny = Fraction(1, 3 * 2**500)
    hinge = pr.PiecewiseLinear([[float(tiny)]], [0], [0], [0], 0, slope)
    check_sum([hinge, pr.Linear([[weight]]), pr.Linear([[1 / 3]])], [limbs], summing)


def related_layers(rng, width=6, depth=3):
    """Units are multiples of each other, often but for one bias, slope, feature or source."""
    layers = []
    for index in range(depth):
        sources = sorted({index, int(rng.integers(index + 1))})
        kind = [pr.ReLU, pr.LeakyReLU, pr.Maxout, pr.Linear][rng.integers(4 if index else 3)]
        rank = 2 if kind is pr.Maxout else 1
        factors = rng.choice([1, 1, 2, 3, -1], (width, 1, 1))
        parts = []
        for columns in [*(width if source else 1 for source in sources), 0]:
            if columns == width and rng.integers(2):
                part = np.eye(width, dtype=int)[rng.integers(width, size=(width, rank))]
            else:
                part = np.repeat(rng.integers(-1, 3, (1, rank, max(columns, 1))), width, axis=0)
            parts.append(part * factors * rng.choice([1, 0, 2], (width, rank, 1), p=[0.8, 0.1, 0.1]))
        W, b = np.concatenate(parts[:-1], axis=-1), parts[-1][..., 0] * rng.integers(2)
        slope = {"slope": rng.choice([0.5, 0.25], width)} if kind is pr.LeakyReLU else {}
        layers.append(kind(*((W, b) if rank == 2 else (W[:, 0], b[:, 0])), sources=sources, **slope))
    return pr.Network(layers)


def test_twins_are_multiples_in_every_region():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(ROUNDS):
        network = related_layers(rng)
        trial, twins = _core.testing.FormTrial(prepare(network, pr.Box([-4], [4]))), None
        for pattern in np.unique(network.pattern(np.linspace(-3.9, 3.9, 12)[:, None]), axis=0):
            trial.update(pattern.tolist(), [1], Summing.in_limbs, NEVER)
            twins = twins or trial.twins()
            forms = trial.snapshots()
            for node, a, b, ratio in twins:
                assert forms[node][a][0] == [ratio * entry for entry in forms[node][b][0]]
                checked += any(forms[node][a][0])
    assert checked > 20 * ROUNDS
