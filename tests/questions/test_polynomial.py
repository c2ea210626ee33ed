import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st


def rank_of(rows):
    rows, rank = [list(map(Fraction, row)) for row in rows], 0
    while rows:
        top = rows.pop()
        if any(top):
            column, rank = next(c for c, x in enumerate(top) if x), rank + 1
            rows = [
                [x - y * row[column] / top[column] for x, y in zip(row, top, strict=True)] for row in rows
            ]
    return rank


def by_definition(rows):
    """Whitney's sum over all sets of hyperplanes."""
    total, planes = [0] * len(rows[0]), [row for row in rows if any(row[:-1])]
    for size in range(len(planes) + 1):
        for chosen in itertools.combinations(planes, size):
            if (rank := rank_of(row[:-1] for row in chosen)) == rank_of(chosen):
                total[rank] += (-1) ** size
    return total


def of_rows(rows, **options):
    return pr.characteristic_polynomial(
        pr.ReLU([row[:-1] for row in rows], [row[-1] for row in rows]), **options
    )


def with_roots(roots):
    return np.poly(np.array(roots, dtype=float)).round().astype(int).tolist()


def shi(n):
    return [[*(a - b), c] for a, b in itertools.combinations(np.eye(n, dtype=int), 2) for c in (0, 1)]


small_rows = st.integers(2, 5).flatmap(
    lambda size: st.lists(st.lists(st.integers(-2, 2), min_size=size, max_size=size), min_size=1, max_size=7)
)


@given(small_rows, st.booleans(), st.sampled_from([0, 20, 70]))
def test_it_is_whitneys_sum_in_any_coordinates(rows, central, bits):
    rows = [[*row[:-1], row[-1] * (not central)] for row in rows]
    d = len(rows[0]) - 1
    change = np.eye(d + 1, dtype=int).astype(object) * 3**bits
    change[:d, :d] += np.arange(d * d).reshape(d, d) % 5 * (bits > 0)
    assert of_rows((np.array(rows, dtype=object) @ change).tolist()) == by_definition(rows)


@pytest.mark.parametrize(
    ("inputs", "units"), [(1, 5), (2, 200), (3, 30), (5, 20), (9, 14), (24, 26), (90, 70)]
)
def test_general_position(inputs, units):
    layer = pr.init.he(inputs, [units], rng=0)[0]
    assert pr.characteristic_polynomial(layer) == [(-1) ** k * math.comb(units, k) for k in range(inputs + 1)]
    if inputs < 20:
        terms = [math.comb(units - 1, k) for k in range(inputs)]
        central = [(-1) ** k * (a + b) for k, (a, b) in enumerate(zip([*terms, 0], [0, *terms], strict=True))]
        assert pr.characteristic_polynomial(pr.ReLU(layer.weights)) == central


def test_one_coincidence_among_long_numbers():
    rows = np.random.default_rng(0).normal(size=(9, 4))
    rows[1, :-1] = 2 * rows[0, :-1]
    assert of_rows(rows.tolist()) == by_definition(rows.tolist())


def test_published_polynomials():
    """Stanley (2004), lectures 2 and 5, and Brysiewicz, Eble and Kuehne (2023)."""
    assert of_rows(shi(6)[::2]) == with_roots(range(6))
    assert of_rows(shi(6)) == with_roots([0] + [6] * 5)
    resonance = pr.ReLU(list(itertools.product([0, 1], repeat=6)))
    assert pr.characteristic_polynomial(resonance) == [1, -63, 1652, -22435, 159460, -510524, 371909]


def test_every_kind_of_layer():
    W, b = [[1, 0, 0], [0, 1, 0]], [0, 0]
    two_planes, none = [1, -2, 1, 0], [1, 0, 0, 0]
    for layer, expected in [
        (pr.Abs(W, b, sources=[3, 1]), two_planes),
        (pr.ReLU(pr.SparseMatrix.from_dense(W)), two_planes),
        (pr.LeakyReLU(W, b, slope=[1, 2]), [1, -1, 0, 0]),
        (pr.LeakyReLU(W, b, slope=1), none),
        (pr.PiecewiseLinear(W, b, [0, 1], [0, 1]), [1, -4, 4, 0]),
        (pr.Maxout([W, [W[0], W[0]]], [b, [0, 1]]), [1, -1, 0, 0]),
        (pr.Maxout([W[:1]]), none),
        (pr.Linear(W), none),
        (pr.ReLU([[0, 0, 0]], [1]), none),
    ]:
        assert pr.characteristic_polynomial(layer) == expected


def test_what_has_no_polynomial():
    network = pr.init.he(2, [2], rank=3, rng=0)
    with pytest.raises(pr.UnsupportedError, match="rank 3"):
        pr.characteristic_polynomial(network[0])
    with pytest.raises(pr.InvalidInputError, match=r"net\[0\]"):
        pr.characteristic_polynomial(network)


def test_it_can_be_stopped_and_shared(tmp_path):
    with pytest.raises(pr.RegionLimitError) as stopped:
        of_rows(shi(7), checkpoint=tmp_path / "search", limit=50_000, threads=1)
    assert stopped.value.regions < 8**6
    with ThreadPoolExecutor(2) as pool:
        assert of_rows(shi(7), checkpoint=tmp_path / "search", executor=pool) == with_roots([0] + [7] * 6)
