"""The importer's shortcuts in doubles give what rationals give."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from polyregions._algebra import exact
from polyregions._base.numbers import square_root, to_float
from polyregions._readers.symbolic.forms import Forms

finite = {"allow_nan": False, "allow_infinity": False}
doubles = st.floats(**finite) | st.floats(width=32, **finite) | st.integers(-(2**28), 2**28).map(float)


@given(doubles, doubles)
@example(1.0, 2.0**-53)
@example(2.0**27 + 1, 2.0**26 + 1)
@example(1e308, 1e308)
@example(2.0**-600, 2.0**-600)
def test_sums_and_products_are_exact(a, b):
    pair = np.array([a, b])
    assert exact.add(pair, pair[::-1]).tolist() == [Fraction(a) + Fraction(b)] * 2
    assert exact.multiply(pair, pair[::-1]).tolist() == [Fraction(a) * Fraction(b)] * 2


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2), doubles), min_size=1, max_size=20))
def test_repeated_terms_are_added_exactly(terms):
    forms = Forms.from_terms(*map(np.array, zip(*terms, strict=True)), np.zeros(2))
    expected = {}
    for row, column, weight in terms:
        expected[row, column] = expected.get((row, column), 0) + Fraction(weight)
    found = zip(zip(forms.rows, forms.columns, strict=True), forms.weights.tolist(), strict=True)
    assert list(found) == sorted(expected.items())


@given(st.floats(1e-100, 1e100), st.floats(1e-100, 1e100))
@example(3.0, 4.0)
def test_division_by_a_root_gives_the_nearest_double(numerator, radicand):
    result = to_float(square_root(Fraction(numerator) ** 2 / Fraction(radicand)))
    below, above = ((Fraction(result) + Fraction(math.nextafter(result, end))) / 2 for end in (0, math.inf))
    assert below**2 <= Fraction(numerator) ** 2 / Fraction(radicand) <= above**2
