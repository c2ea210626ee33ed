"""Branch and bound: shared records, and what a stop has proved."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import plain_outputs
import polyregions as pr
import pytest
from polyregions._search.tree import Tree

NETWORK, BOX = pr.init.he(2, [10, 10, 10], outputs=2, rng=0), pr.Box.cube(2, 3)


@pytest.fixture(scope="module")
def regions():
    return list(pr.regions(NETWORK, BOX))


def test_extremes_are_those_of_all_regions(regions, on_cells):
    lower, upper = pr.output_range(*on_cells(NETWORK, BOX), threads=3)
    assert list(zip(lower, upper, strict=True)) == [plain_outputs.extremes(regions, k) for k in range(2)]
    with ThreadPoolExecutor(2) as executor:
        value, x = pr.minimize(*on_cells(NETWORK, BOX), output=1, executor=executor)
    assert value == lower[1] == NETWORK.exact(x)[1]


@pytest.mark.parametrize("norm", [1, 2, math.inf])
def test_the_lipschitz_constant_skips_regions(regions, on_cells, norm):
    expected = max(np.linalg.norm(region.affine_map[0].astype(float), norm) for region in regions)
    found = pr.lipschitz_constant(*on_cells(NETWORK, BOX), norm=norm, threads=1, limit=len(regions) - 1)
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (pr.maximize, {}),
        (pr.minimize, {"output": 1}),
        (pr.lipschitz_constant, {"norm": 1}),
        (pr.lipschitz_constant, {"norm": 2}),
        (pr.output_range, {"output": 0}),
        (pr.output_range, {}),
    ],
)
def test_every_stop_has_bounds_and_resumes(question, options, on_cells, tmp_path):
    def plain(answer):
        return answer.value if hasattr(answer, "value") else np.array(answer).tolist()

    expected, stops = plain(question(NETWORK, BOX, **options)), 0
    for limit in (0, 1, 2, 4, 16, None):
        try:
            found = question(
                *on_cells(NETWORK, BOX), **options, threads=1, limit=limit, checkpoint=tmp_path / "state"
            )
        except pr.RegionLimitError as stop:
            lower, upper = pickle.loads(pickle.dumps(stop)).bounds
            least, most = expected if question is pr.output_range else (expected, expected)
            assert np.all((-math.inf < lower) & (lower <= least) & (most <= upper) & (upper < math.inf))
            stops += 1
    assert stops > 0
    assert plain(found) == expected


def test_a_broken_executor_leaves_bounds():
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    with pytest.raises(pr.ExecutorError) as stop:
        pr.maximize(NETWORK, BOX, executor=executor)
    assert stop.value.bounds[0] <= pr.maximize(NETWORK, BOX).value <= stop.value.bounds[1] < math.inf


def test_a_timeout_with_many_inputs_has_bounds():
    network, box = pr.init.he(300, [40, 40], rng=0), pr.Box.cube(300, 1)
    with pytest.raises(pr.TimeLimitError) as stop:
        pr.maximize(network, box, timeout=0.2, threads=1)
    lower, upper = stop.value.bounds
    assert max(lower, *network(np.random.default_rng(0).choice([-1, 1], (100, 300))).flat) <= upper


def test_infinite_extremes_end_the_search():
    network = pr.init.he(4, [40] * 4, rng=0).then(pr.Network([pr.Abs([[1]])]))
    assert pr.maximize(network, limit=10**5) == (math.inf, None)
    empty = pr.Polyhedron([[0, 0]], [-1])
    assert (pr.maximize(NETWORK, empty), pr.minimize(NETWORK, empty)) == ((-math.inf, None), (math.inf, None))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (pr.maximize, (-math.inf, math.inf)),
        (partial(pr.output_range, output=0), (-math.inf, math.inf)),
    ],
)
def test_a_stop_during_set_up_has_bounds(question, expected, monkeypatch):
    def too_slow(*_, **__):
        raise pr.TimeLimitError("while setting up")

    monkeypatch.setattr(Tree, "of", too_slow)
    with pytest.raises(pr.TimeLimitError) as stop:
        question(NETWORK, BOX)
    assert stop.value.bounds == expected
