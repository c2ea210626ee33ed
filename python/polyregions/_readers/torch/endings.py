"""The ATen operations that are read only at the end of a model, and those that may follow them."""

from collections.abc import Callable, Hashable
from fractions import Fraction

import numpy as np

from ..._base.errors import UnsupportedError
from ..._network.maps import NEGATION, Map, named
from ..symbolic import endings
from ..symbolic.endings import Ending, Operand
from ..symbolic.graph import Tensor
from ..symbolic.readout import Readout
from .arguments import Arguments, axes_of, value_of


class Call:
    """One operation. The check finds a value that enters an ending by its node and its argument's name."""

    def __init__(self, readout: Readout, node: Hashable, arguments: Arguments) -> None:
        self.readout, self._node, self.a = readout, node, arguments

    def operand(self, name: str = "self") -> Operand:
        value = getattr(self.a, name)
        return value if isinstance(value, Ending) else value_of(value)

    def keyed(self, name: str = "self") -> tuple[Hashable, Operand]:
        return (self._node, name), self.operand(name)

    def ending(self) -> Ending:
        return self.readout.enter(*self.keyed())


Operation = Callable[[Call], Operand]
_NAMED_ALIKE = [
    "asinh",
    "atan",
    "erf",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "sigmoid",
    "sinh",
    "softsign",
    "tanh",
]


def _monotone(step: Map | str) -> Operation:
    return lambda call: endings.mapped(call.ending(), step)


def _softplus(call: Call) -> Ending:
    # From its threshold on it returns its argument. From 20, that only rounds.
    if not call.a.beta or call.a.threshold < 20:
        raise UnsupportedError("it is not piecewise linear, and jumps at its threshold")
    beta = Fraction(call.a.beta)
    return endings.mapped(call.ending(), named("times", beta), "softplus", named("times", 1 / beta))


def _along(name: str) -> Operation:
    return lambda call: endings.along(call.ending(), [call.a.dim], name)


def _total(name: str) -> Operation:
    return lambda call: endings.total(call.ending(), axes_of(call.a), True, name)


def _winner(least: Callable[[Arguments], bool]) -> Operation:
    def run(call: Call) -> Ending:
        x, a = call.ending(), call.a
        if getattr(a, "dim", None) is None:
            x, axis = x.take(x.positions.ravel()), 0
        else:
            axis = a.dim % x.ndim
        count = x.shape[axis] if hasattr(a, "descending") else getattr(a, "k", 1)
        return endings.winner(x, axis, endings.ranking(count), least=least(a))

    return run


def _comparison(larger: str, smaller: str, *, strict: bool) -> Operation:
    return lambda call: call.readout.greater(call.keyed(larger), call.keyed(smaller), strict=strict)


def _arithmetic(function: np.ufunc, first: str = "self", second: str = "other") -> Operation:
    def run(call: Call) -> Ending:
        a, b = call.operand(first), call.operand(second)
        if getattr(call.a, "alpha", 1) != 1 or getattr(call.a, "rounding_mode", None):
            raise next(x for x in (a, b) if isinstance(x, Ending)).refusal()
        if isinstance(b, Ending) and b.total is not None:  # scores less their logsumexp enter only here
            a = call.readout.enter(*call.keyed(first))
        return endings.arithmetic(function, a, b)

    return run


def _multiply(call: Call) -> Operand:
    for test, other in ((call.operand(), call.operand("other")), (call.operand("other"), call.operand())):
        if isinstance(test, Ending) and test.is_test and isinstance(other, Tensor):
            return call.readout.where(test, other, np.zeros(()))
    return _arithmetic(np.multiply)(call)


def _choose(test: str, a: str, b: str) -> Operation:
    def run(call: Call) -> Operand:
        return call.readout.where(call.readout.enter(*call.keyed(test)), call.operand(a), call.operand(b))

    return run


def _look_up(call: Call) -> Ending:
    indices = call.a.indices if hasattr(call.a, "indices") else [call.a.index]
    labels = next((index for index in indices if isinstance(index, Ending)), None)
    return endings.renamed(labels or call.ending(), call.operand())


def _power(call: Call) -> Ending:
    if not isinstance(call.operand(), np.ndarray):
        return endings.power(call.ending(), call.operand("exponent"))
    raise UnsupportedError("it is not piecewise linear")


def _round(call: Call) -> Ending:
    if getattr(call.a, "decimals", 0):
        raise call.ending().refusal("rounding is not piecewise linear")
    return endings.rounded(call.ending())


# They start an ending, or continue one.
OPERATIONS: dict[str, Operation] = {
    "argmax": _winner(lambda a: False),
    "argmin": _winner(lambda a: True),
    "celu": lambda call: endings.celu(call.ending(), call.a.alpha),
    "elu": lambda call: endings.elu(call.ending(), call.a.alpha, call.a.scale, call.a.input_scale),
    "ge": _comparison("self", "other", strict=False),
    "gt": _comparison("self", "other", strict=True),
    "le": _comparison("other", "self", strict=False),
    "lt": _comparison("other", "self", strict=True),
    "log_sigmoid_forward": _monotone("log_sigmoid"),
    "_log_softmax": _along("log_softmax"),
    "logsumexp": _total("log_softmax"),
    "pow": _power,
    "reciprocal": _monotone(named("power", -1)),
    "round": _round,
    "sign": lambda call: endings.sign(call.ending()),
    "_softmax": _along("softmax"),
    "softplus": _softplus,
    "sqrt": _monotone(named("power", "1/2")),
    **{name: _monotone(name) for name in _NAMED_ALIKE},
}
# They have another meaning on values that are not endings.
CONTINUATIONS: dict[str, Operation] = {
    "abs": lambda call: endings.absolute(call.ending()),
    "add": _arithmetic(np.add),
    "div": _arithmetic(np.divide),
    "masked_fill": _choose("mask", "value", "self"),
    "mul": _multiply,
    "neg": _monotone(NEGATION),
    "rsub": _arithmetic(np.subtract, "other", "self"),
    "sub": _arithmetic(np.subtract),
    "sum": _total("normalize"),
    "where": _choose("condition", "self", "other"),
    "alias": lambda call: call.ending(),
    **dict.fromkeys(["bitwise_not", "logical_not"], lambda call: endings.opposite(call.ending())),
    **dict.fromkeys(["index", "index_select"], _look_up),
}
# The second results of these.
INDICES: dict[str, Operation] = {
    "max": _winner(lambda a: False),
    "min": _winner(lambda a: True),
    "sort": _winner(lambda a: not a.descending),
    "topk": _winner(lambda a: not a.largest),
}
