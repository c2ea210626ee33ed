"""Operations that PyTorch spells out in steps, of which some are not what the whole is."""

from typing import Any

import torch

_ATEN = torch.ops.aten


def recognised(node: torch.fx.Node) -> tuple[str, Any] | None:
    """The name of the operation that this node completes or amounts to, and its argument."""
    idiom = _matched(node)
    return idiom if idiom is not None and _is_undisturbed(node, idiom[1], set()) else None


def _is_undisturbed(node: Any, argument: torch.fx.Node, seen: set[int]) -> bool:
    """Whether nothing was changed in place, through a view, between the steps from `argument` to `node`."""
    inputs = [x for x in node.args if isinstance(x, torch.fx.Node)]
    for x, meaning in zip(inputs, node.meta["reads"], strict=True):
        if x is argument:
            seen.add(meaning)
        elif [meaning] != x.meta["gives"] or not _is_undisturbed(x, argument, seen):
            return False
    return len(seen) == 1


def _matched(node: torch.fx.Node) -> tuple[str, Any] | None:
    if node.target is _ATEN.pow.Tensor_Scalar and node.args[1] == 1:
        return "alias", node.args[0]
    if node.target is _ATEN.div.Tensor:
        x, divisor = node.args
        if _argument(_argument(divisor, _ATEN.add.Tensor, 1), _ATEN.abs.default) is x:
            return "softsign", x
    if node.target is _ATEN.mul.Tensor:
        for sign, other in (node.args, node.args[::-1]):
            if (signed := _argument(sign, _ATEN.sign.default)) is None:
                continue
            if other is signed:
                return "abs", signed
            size = _argument(other, _ATEN.relu.default) or other  # as in pooling by a norm
            if _argument(size, _ATEN.abs.default) is signed:
                return "alias", signed
    return None


def _argument(node: Any, operation: Any, *others: Any) -> Any:
    """The first argument of a node, if it is that operation with those further arguments."""
    matches = isinstance(node, torch.fx.Node) and node.target is operation and node.args[1:] == others
    return node.args[0] if matches and not node.kwargs else None
