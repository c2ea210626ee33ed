"""The maps that may end a model, each known by its name.

A *chain* is a list of them, which is applied to rows of scores. Its text is as in "tanh, times 2, plus 1".
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._algebra.rounding import Rounding
from .._base.errors import InvalidInputError, quoted
from .._base.numbers import Array, Extended, Floats, fraction_text, to_floats, to_fraction

DIGITS = 24  # of a first bound on a threshold
_LONGEST_CHAIN = 100


class Map(NamedTuple):
    name: str
    numbers: tuple[Fraction, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.name, *map(fraction_text, self.numbers)])


def named(name: str, *numbers: Any) -> Map:
    return Map(name, tuple(to_fraction(number, name) for number in numbers))


Chain: TypeAlias = tuple[Map, ...]
NEGATION = named("times", -1)


class _Monotone(NamedTuple):
    """A strictly monotone map of one number."""

    floats: Callable[..., Any]
    # Where it crosses a level. Beyond its values, that is the infinity at which it comes nearest.
    inverse: Callable[..., Extended]
    middle: Fraction | None = None  # m, if f(-x) = 2 m - f(x)
    above: int | None = None  # it needs arguments above this


def _within(low: float, high: float, inverse: Callable[..., Extended]) -> Callable[..., Extended]:
    return lambda r, t, *numbers: (
        -math.inf if t <= low else math.inf if t >= high else inverse(r, t, *numbers)
    )


def _root(r: Rounding, t: Fraction, p: Fraction) -> Extended:
    if t > 0:
        return r.power(t, 1 / p)
    if _is_odd(p):
        return t and -r.flipped().power(-t, 1 / p)
    return -math.inf if p > 0 else math.inf


def _is_odd(p: Fraction) -> bool:
    return p > 0 and p % 2 == 1


def _inverse_softplus(r: Rounding, t: Fraction) -> Extended:
    return -math.inf if t <= 0 else _plus(r.ln(1 - r.flipped().exp(-t)), t)


def _inverse_sinh(r: Rounding, t: Fraction) -> Extended:
    if t < 0:
        return -_inverse_sinh(r.flipped(), -t)
    return r.ln(_plus(r.power(t * t + 1, Fraction(1, 2)), t))


def _sinh(r: Rounding, t: Fraction) -> Extended:
    if t < 0:
        return -_sinh(r.flipped(), -t)
    return (e - 1 / e) / 2 if isinstance(e := r.exp(t), Fraction) else e


def _plus(x: Extended, y: Fraction) -> Extended:
    return x if isinstance(x, float) else x + y  # an infinity would turn y into a float, which may overflow


def _log_softmax(x: Floats) -> Any:
    x = x - x.max(axis=-1, keepdims=True)
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


_ZERO, _HALF = Fraction(0), Fraction(1, 2)
MONOTONE = {
    "times": _Monotone(np.multiply, lambda r, t, a: t / a),
    "plus": _Monotone(np.add, lambda r, t, b: t - b),
    "power": _Monotone(np.power, _root, above=0),
    "exp": _Monotone(np.exp, Rounding.ln),
    "exp2": _Monotone(np.exp2, lambda r, t: r.log(t, 2)),
    "expm1": _Monotone(np.expm1, lambda r, t: r.ln(t + 1)),
    "log": _Monotone(np.log, Rounding.exp, above=0),
    "log2": _Monotone(np.log2, lambda r, t: r.power(Fraction(2), t), above=0),
    "log10": _Monotone(np.log10, lambda r, t: r.power(Fraction(10), t), above=0),
    "log1p": _Monotone(np.log1p, lambda r, t: r.exp(t) - 1, above=-1),
    "sigmoid": _Monotone(
        lambda x: np.exp(-np.logaddexp(0, -x)), _within(0, 1, lambda r, t: r.ln(t / (1 - t))), _HALF
    ),
    "log_sigmoid": _Monotone(
        lambda x: -np.logaddexp(0, -x), lambda r, t: -_inverse_softplus(r.flipped(), -t)
    ),
    "tanh": _Monotone(np.tanh, _within(-1, 1, lambda r, t: r.ln((1 + t) / (1 - t)) / 2), _ZERO),
    "softplus": _Monotone(lambda x: np.logaddexp(0, x), _inverse_softplus),
    "softsign": _Monotone(lambda x: x / (1 + abs(x)), _within(-1, 1, lambda r, t: t / (1 - abs(t))), _ZERO),
    "elu": _Monotone(
        lambda x, alpha: np.where(x > 0, x, alpha * np.expm1(x)),
        lambda r, t, alpha: t if t >= 0 else r.ln(1 + t / alpha),
    ),
    "erf": _Monotone(np.vectorize(math.erf, [float]), Rounding.inverse_erf, _ZERO),
    "atan": _Monotone(np.arctan, Rounding.tan, _ZERO),
    "sinh": _Monotone(np.sinh, _inverse_sinh, _ZERO),
    "asinh": _Monotone(np.arcsinh, _sinh, _ZERO),
}


class _OfRow(NamedTuple):
    """A map of a whole row that keeps the order within it. Its values lie strictly between two numbers."""

    floats: Callable[..., Any]
    low: float
    high: float
    above: int | None = None


def _divided_by_norm(order: float) -> Callable[..., Any]:
    def divided(x: Floats, guard: float = 0) -> Any:
        return x / (np.linalg.norm(x, order, axis=-1, keepdims=True) + guard)

    return divided


OF_ROWS = {
    "softmax": _OfRow(lambda x: np.exp(_log_softmax(x)), 0, 1),
    "log_softmax": _OfRow(_log_softmax, -math.inf, 0),
    "normalize": _OfRow(_divided_by_norm(1), 0, 1, above=0),  # its number is added to the sum
    "normalize_l2": _OfRow(_divided_by_norm(2), 0, 1, above=0),
    "normalize_max": _OfRow(_divided_by_norm(math.inf), 0, 2, above=0),
}

# These also run on Fractions. A chain starts with one, and only a table of the classes' names may follow.
LABELS: dict[str, Callable[..., Any]] = {
    "argmax": lambda x: x.argmax(axis=-1, keepdims=True),
    "last_argmax": lambda x: x.shape[-1] - 1 - x[..., ::-1].argmax(axis=-1, keepdims=True),
    "hardmax": lambda x: np.arange(x.shape[-1]) == x.argmax(axis=-1, keepdims=True),
    "top": lambda x, k: np.argsort(-x, axis=-1, kind="stable")[..., : int(k)],
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "sign": lambda x: 1 * (x > 0) - (x < 0),
    "names": lambda x, *names: np.take(names, x.astype(int)),
}
TESTS = ("positive", "nonnegative")

# For each map that takes numbers, whether it can take these.
_TAKES: dict[str, Callable[..., bool]] = {
    "times": lambda a: a != 0,
    "plus": lambda b: True,
    "power": lambda p: p != 0,
    "elu": lambda alpha: alpha > 0,
    "normalize": lambda *guard: len(guard) <= 1 and sum(guard) >= 0,
    "top": lambda k: k > 0 and k.denominator == 1,
    "names": lambda first, *others: True,
}
_JOINED = {
    ("exp", "normalize"): "softmax",
    ("softmax", "normalize"): "softmax",
    ("softmax", "log"): "log_softmax",
    ("sigmoid", "log"): "log_sigmoid",
    ("log_softmax", "exp"): "softmax",
    ("log_sigmoid", "exp"): "sigmoid",
    ("log_softmax", "softmax"): "softmax",
    ("log_softmax", "log_softmax"): "log_softmax",
}


def followed_by(chain: Chain, *maps: Map) -> Chain:
    """The longer chain, in a normal form: so 1 - sigmoid(-x) is known to be sigmoid(x)."""
    for last in maps:
        _check(chain, last)
        chain = _appended(chain, last)
    return chain


def _check(chain: Chain, last: Map) -> None:
    name, numbers = last
    if name not in MONOTONE | OF_ROWS | LABELS:
        raise InvalidInputError(
            f"{quoted(name)} is none of the maps {', '.join(MONOTONE | OF_ROWS | LABELS)}"
        )
    try:
        fits = _TAKES[name](*numbers) if name in _TAKES else not numbers
    except TypeError:
        fits = False
    if not fits:
        raise InvalidInputError(f"{name} cannot take the numbers {quoted(list(map(str, numbers)))}")
    if is_label(chain) != (name == "names") or (chain and name in LABELS and name != "names"):
        raise InvalidInputError(f"{name} cannot follow {text_of(chain)}")
    if len(chain) >= _LONGEST_CHAIN:
        raise InvalidInputError(f"an ending has at most {_LONGEST_CHAIN} maps")
    above = getattr(MONOTONE.get(name) or OF_ROWS.get(name), "above", None)
    if above is not None and not (name == "power" and _is_odd(*numbers)) and not is_above(chain, above):
        raise InvalidInputError(f"{name} needs values above {above}")


def _appended(chain: Chain, last: Map) -> Chain:
    """An affine map is kept as times, then plus, and its factor is positive before a symmetric map."""
    start, factor, offset = _affine_end(chain)
    if last.name == "times":
        return _with_affine(start, factor * last.numbers[0], offset * last.numbers[0])
    if last.name == "plus":
        return _with_affine(start, factor, offset + last.numbers[0])
    middle = MONOTONE[last.name].middle if last.name in MONOTONE else None
    if factor < 0 and middle is not None:
        return _with_affine((*_with_affine(start, -factor, -offset), last), Fraction(-1), 2 * middle)
    if chain and not any(last.numbers) and (joined := _JOINED.get((chain[-1].name, last.name))):
        return _appended(chain[:-1], Map(joined))
    return (*chain, last)


def _affine_end(chain: Chain) -> tuple[Chain, Fraction, Fraction]:
    factor, offset = Fraction(1), Fraction(0)
    if chain and chain[-1].name == "plus":
        chain, offset = chain[:-1], chain[-1].numbers[0]
    if chain and chain[-1].name == "times":
        chain, factor = chain[:-1], chain[-1].numbers[0]
    return chain, factor, offset


def _with_affine(chain: Chain, factor: Fraction, offset: Fraction) -> Chain:
    return chain + (Map("times", (factor,)),) * (factor != 1) + (Map("plus", (offset,)),) * (offset != 0)


def is_label(chain: Chain) -> bool:
    return bool(chain) and chain[0].name in LABELS


def reads_rows(chain: Chain) -> bool:
    """Whether a result depends on other scores than its own."""
    return any(name not in (*MONOTONE, *TESTS, "sign", "names") for name, _ in chain)


def decreases(chain: Chain) -> bool:
    return sum(name in ("times", "power") and numbers[0] < 0 for name, numbers in chain) % 2 == 1


def results_of(chain: Chain, width: int) -> int:
    """How many results a row of so many scores gives."""
    name, numbers = chain[0] if chain else Map("")
    return int(numbers[0]) if name == "top" else 1 if name.endswith("argmax") else width


def has_all_names(chain: Chain, width: int) -> bool:
    """Whether each table of names has one for every label that it may be asked for."""
    labels = set(map(Fraction, range(width if reads_rows(chain) and chain[0].name != "hardmax" else 2)))
    for name, names in chain:
        if name == "names":
            if not labels <= set(range(len(names))):
                return False
            labels = {names[int(label)] for label in labels}
    return True


def as_sigmoid(chain: Chain) -> Chain | None:
    """If it is a softmax, the chain that gives an entry of a pair from its score less the other's."""
    start = 1 if chain and chain[0].name == "times" else 0
    name = (
        {"softmax": "sigmoid", "log_softmax": "log_sigmoid"}.get(chain[start].name) if chain[start:] else None
    )
    if name is None or reads_rows(chain[start + 1 :]):
        return None
    return followed_by(chain[:start], Map(name), *chain[start + 1 :])


@lru_cache(maxsize=1 << 10)
def crossing(chain: Chain, level: Extended, rounding: Rounding) -> Extended:
    """A bound on the score at which a chain without labels crosses a level, given its row's other scores."""
    for k, (name, numbers) in reversed(list(enumerate(chain))):
        own = rounding.flipped(decreases(chain[:k]))
        if name in OF_ROWS:
            _, low, high, _ = OF_ROWS[name]
            level = math.inf if level >= high or (level > low and own.up) else -math.inf
        elif isinstance(level, float):
            level = -level if decreases(chain[k : k + 1]) else level
        else:
            level = MONOTONE[name].inverse(own, level, *numbers)
    return level


def exact_crossing(chain: Chain, level: Fraction | int) -> Extended | None:
    low, high = (crossing(chain, Fraction(level), Rounding(DIGITS, up)) for up in (False, True))
    return low if low == high else None


def is_above(chain: Chain, level: Fraction | int) -> bool:
    """Whether all its values are proved to be."""
    return not is_label(chain) and exact_crossing(chain, level) == (
        math.inf if decreases(chain) else -math.inf
    )


def apply(chain: Chain, rows: Array) -> Floats:
    """In floats, along the last axis. Labels of exact scores are exact."""
    values = rows if is_label(chain) else to_floats(rows)
    with np.errstate(all="ignore"):
        for name, numbers in chain:
            function = LABELS.get(name) or (MONOTONE.get(name) or OF_ROWS[name]).floats
            values = function(values, *to_floats(np.array(numbers, dtype=object)))
    return np.asarray(values, dtype=float)


def text_of(chain: Chain) -> str:
    return ", ".join(map(str, chain)) or "identity"


def parsed(text: str) -> Chain:
    steps = [step.split() or [""] for step in text.lower().split(",")]
    chain = followed_by((), *(named(*step) for step in steps if step != ["identity"]))
    if decreases(chain):
        raise InvalidInputError(f"an ending must rise with its scores, but {text_of(chain)} falls")
    return chain
