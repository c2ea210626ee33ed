"""What a number means, and arrays that keep it."""

import math
import pickle
import struct
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polyregions as pr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polyregions._base.extras import require
from polyregions._base.numbers import (
    MAX_DIGITS,
    exact_array,
    to_floats,
    to_fraction,
    to_fractions,
    to_literals,
)

TINY = struct.unpack("d", struct.pack("Q", 1))[0]
TINY32 = np.array([1], dtype=np.uint32).view(np.float32)


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        (0.1, Fraction(3602879701896397, 2**55)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (np.float16(0.1), Fraction(819, 2**13)),
        ("0.1", Fraction(1, 10)),
        (Decimal("0.1"), Fraction(1, 10)),
        (" -1 / 3 ", Fraction(-1, 3)),
        ("1e-400", Fraction(1, 10**400)),
        (".5E+1", 5),
        (2**53 + 1, 2**53 + 1),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (np.array(0.5), Fraction(1, 2)),
        (True, 1),
    ],
)
def test_a_number_means_the_same_alone_and_beside_others(value, meaning):
    assert to_fraction(value) == meaning
    assert to_fractions(exact_array([value, 0.1], "x")).tolist() == [meaning, Fraction(0.1)]
    assert to_fractions(exact_array([value, "1/3"], "x")).tolist() == [meaning, Fraction(1, 3)]


def test_wide_dtypes_are_not_rounded():
    assert exact_array(np.array([2**53 + 1, -(2**63)]), "x").tolist() == [2**53 + 1, -(2**63)]
    step = np.finfo(np.longdouble).eps
    assert exact_array(np.array([1 + step]), "x").tolist() == [1 + Fraction(*step.as_integer_ratio())]


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16"])
def test_tensors_are_read(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor([[0.1, -3]], dtype=getattr(torch, dtype), requires_grad=True)
    assert exact_array(tensor, "x").tolist() == tensor.tolist()


def test_the_indices_of_a_maximum_are_not_taken_for_bounds():
    data = pytest.importorskip("torch").tensor([[1.0, 4.0], [3.0, 2.0]])
    with pytest.raises(pr.InvalidInputError, match=r"upper is PyTorch's pair .* pass its \.values"):
        pr.Box(0, data.max(0))
    assert pr.Box(*data.aminmax(dim=0)) == pr.Box(0, data.max(0).values) & pr.Box([1, 2], 9)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 2], [3, math.nan]], r"W\[1, 1\]: nan is not a finite"),
        (np.array([0, -math.inf], dtype=np.float32), r"W\[1\]: -inf is not a finite"),
        (["1/3", math.inf], r"W\[1\]: inf is not a finite"),
        ([[1, 2], [3]], "same length"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], "one length"),
        (["1/0"], "divides by zero"),
        (["1,5"], "not a finite number; use a float"),
        ([None], "None is not a number"),
        (np.array([1j]), "not a number"),
        (np.array([1], dtype="datetime64[ns]"), "dtype"),
        (["1e999999999"], "over the limit"),
        (["1e" + "9" * 5000], "over the limit"),
        ([Decimal("1e-999999999")], "over the limit"),
        (["1/" + "3" * (MAX_DIGITS + 1)], "over the limit"),
    ],
)
def test_bad_numbers_are_refused_with_their_position(values, message):
    with pytest.raises(pr.InvalidInputError, match=message):
        exact_array(values, "W")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.fractions() | st.integers()))
def test_arrays_keep_values_and_use_doubles_when_they_can(values):
    array = exact_array(values, "x")
    assert array.tolist() == values
    assert (array.dtype == float) == all(float(x) == x for x in values)
    assert exact_array(to_literals(array), "x").tolist() == values
    assert not array.flags.writeable


def test_rounding_overflows_to_infinity():
    assert to_floats(exact_array([10**400, -(10**400), "1/3"], "x")).tolist() == [math.inf, -math.inf, 1 / 3]


def test_subnormals_survive_flush_to_zero(flush_to_zero, tmp_path):
    assert to_fraction(TINY) == Fraction(1, 2**1074)
    assert to_fractions(exact_array(TINY32, "x")).tolist() == [Fraction(1, 2**149)]
    assert pr.Box([0], [TINY])._chart().upper == (Fraction(1, 2**1074),)
    net = pr.Network([pr.ReLU([[TINY]], [TINY])])
    assert net != pr.Network([pr.ReLU([[0]])])
    assert net.pattern([[-2], [0]]).tolist() == [[0], [1]]
    for name in ("net.json", "net.npz"):
        net.save(tmp_path / name)
        assert pr.load(tmp_path / name).exact([1]) == [Fraction(2, 2**1074)]
    assert TINY * 2 == 0, "the caller's mode is restored"


@pytest.mark.parametrize(
    ("error", "builtin"),
    [
        (pr.InvalidInputError("why"), ValueError),
        (pr.FormatError("why"), ValueError),
        (pr.UnsupportedError("why"), NotImplementedError),
        (pr.MissingExtraError("why"), ImportError),
        (pr.TimeLimitError("why", 12), TimeoutError),
        (pr.RegionLimitError("why", regions=12), RuntimeError),
    ],
)
def test_errors_cross_processes(error, builtin):
    copy = pickle.loads(pickle.dumps(error))
    assert isinstance(copy, builtin) and isinstance(copy, pr.PolyregionsError)
    assert (type(copy), str(copy)) == (type(error), "why")
    assert not isinstance(error, pr.StoppedError) or copy.regions == 12


def test_a_missing_extra_names_its_remedy():
    with pytest.raises(pr.MissingExtraError, match=r"pip install 'polyregions\[plot\]'"):
        require("a_module_that_is_absent", extra="plot")


@pytest.mark.parametrize(
    "given",
    [
        np.arange(6.0).reshape(2, 3),
        np.arange(6.0).reshape(3, 2).T,
        np.arange(12.0).reshape(2, 6)[:, ::2],
        np.arange(6.0).astype(">f8"),
        np.frombuffer(b"\0" + np.arange(3.0).tobytes(), offset=1),
        np.array(5e-324),
        np.zeros((0, 2)),
    ],
)
def test_doubles_in_any_layout_are_copied_and_frozen(given):
    copy = exact_array(given, "W")
    assert (copy.tolist(), copy.shape, copy.dtype) == (given.tolist(), given.shape, np.dtype(np.float64))
    assert copy.flags.c_contiguous
    assert not copy.flags.writeable
    assert not np.shares_memory(copy, given)
