"""The arguments of an ATen operation, under their names in its schema."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from ..._base.errors import UnsupportedError
from ..symbolic.endings import Ending
from ..symbolic.graph import Tensor, Value
from ..symbolic.operations import move

Arguments = SimpleNamespace


def tensors_in(value: Any) -> list[torch.Tensor]:
    """The tensors in nested tuples, lists, dictionaries and data classes, in order."""
    if isinstance(value, Mapping):
        value = list(value.values())
    elif is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, list | tuple):
        return [tensor for part in value for tensor in tensors_in(part)]
    return [value] if isinstance(value, torch.Tensor) else []


def name_of(operation: Any) -> str:
    """It is the same for the variant that works in place."""
    return str(operation._schema.name.removeprefix("aten::").removesuffix("_"))


def bound(operation: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """All arguments that the operation reads, by name."""
    formal = [argument for argument in operation._schema.arguments if not argument.is_out]
    defaults = {argument.name: kwargs.get(argument.name, argument.default_value) for argument in formal}
    return defaults | dict(zip(defaults, args, strict=False))


def written(operation: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> list[torch.Tensor]:
    """The arguments whose entries the operation changes."""
    if torch.Tag.inplace_view in operation.tags:
        return []
    a = bound(operation, args, kwargs) | kwargs
    names = [x.name for x in operation._schema.arguments if x.alias_info and x.alias_info.is_write]
    if a.get("training", True):  # batch normalisation does not declare these
        names += ["running_mean", "running_var"] if "no_training" not in name_of(operation) else []
    return tensors_in([a.get(name) for name in names])


def value_of(operand: Any) -> Value:
    return operand if isinstance(operand, Tensor) else np.asarray(operand)


def constant(a: Arguments, name: str, otherwise: Any = None) -> Any:
    value = getattr(a, name, None)
    if isinstance(value, Tensor):
        raise UnsupportedError(f"its argument {name!r} must not depend on the network's input")
    return otherwise if value is None else value


def with_an_axis(a: Arguments) -> Arguments:
    """An operation along an axis takes a tensor without axes for one with a single entry."""

    def widened(value: Any) -> Any:
        if not isinstance(value, Tensor | Ending | np.ndarray) or value.ndim:
            return value
        return value.broadcast([1]) if isinstance(value, Ending) else move(value, np.atleast_1d)

    return Arguments(**{name: widened(value) for name, value in vars(a).items()})


def axes_of(a: Arguments) -> list[int]:
    """Those that a reduction runs over."""
    axes = getattr(a, "dim", None)
    if isinstance(axes, int):
        axes = [axes]
    return list(axes) if axes and a.self.ndim else list(range(a.self.ndim))
