"""Note the ATen operations that a model applies to its input, and stop it where that would not tell all.

Operations on constants just run, and a constant is copied when it meets the input. PyTorch's `make_fx` would
take seconds to load a compiler.
"""

import hashlib
import inspect
import itertools
import math
import operator
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only
from torch.utils.weak import WeakIdKeyDictionary

from ..._base.errors import UnsupportedError
from .arguments import bound, name_of, tensors_in, written
from .opaque import VARYING_SHAPE, Opaque, Selection, Shortcuts, has_other_subclass
from .operations import FILLS

_ATEN = torch.ops.aten
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_MASKS = (torch.bool, torch.uint8)
UNKNOWN = "<a tensor that depends on the input>"


class _Failure(torch.linalg.LinAlgError, IndexError, ValueError):  # type: ignore[misc, name-defined]
    """It is each of the errors that an operation raises on values that do not suit it."""


@dataclass
class _Block:
    """Memory that was taken during the run, and that the model reaches only through opaque tensors."""

    dtype: torch.dtype
    history: int | None = None  # equal for blocks that were computed alike; None while it is constant
    start: torch.fx.Node | None = None  # its entries, if it was a constant at first


class Recorder(TorchDispatchMode):
    """A *question* is an operation that gives Python a number.

    To see what the model would do on another input, a node of an earlier trace may be `doubted`. If it is
    a question, it gets the opposite answer, and otherwise it fails.
    """

    def __init__(self, model: torch.nn.Module, doubted: torch.fx.Node | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._model, self._doubted = model, {} if doubted is None else doubted.meta
        self._scopes = {id(module): name for name, module in model.named_modules()}
        self._blocks: Any = WeakIdKeyDictionary()  # by storage
        self._nodes = WeakIdKeyDictionary()
        self._earlier: dict[int, torch.Tensor] = {}  # the constants of earlier calls, by their meanings
        self._counter = itertools.count()
        self._numbers: dict[str, int] = defaultdict(self._counter.__next__)
        self.constants = torch.nn.Module()
        self.refusal: UnsupportedError | None = None  # kept, since the model may catch it
        self.gave_text = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # to be skipped by that compiler, it would have to load it

    def run(self, example: torch.Tensor) -> list[int]:
        """Fill `graph` from one call. The result is equal for calls that do the same to their inputs."""
        for block in self._blocks.values():
            if block.history is not None:  # left by an earlier call
                block.history = next(self._counter)
        self._earlier = {int(name.removeprefix("constant")): x for name, x in self.constants.named_buffers()}
        self.graph, self._operations, point = torch.fx.Graph(), 0, example.clone()
        self._questions: dict[int, int] = {}  # their numbers, by their histories
        self._blocks[point.untyped_storage()] = _Block(point.dtype, self._numbers["the input"])
        self._nodes[point] = self.graph.placeholder("x")
        with Shortcuts(), self:
            outputs = tensors_in(self._model(Opaque(point, self)))
        if Selection in map(type, outputs):
            raise self.stop("index", VARYING_SHAPE)
        if self.refusal:
            raise self.refusal
        self.graph.output([self._node(x) for x in outputs])
        return [*self._questions, *map(self.meaning, outputs)]

    def close(self) -> None:
        """Opaque tensors that the model has put away become as good as plain ones."""
        self._blocks.clear()

    # What opaque tensors ask

    def varies(self, tensor: torch.Tensor) -> bool:
        block = self._block(tensor)
        return block is not None and block.history is not None

    def meaning(self, tensor: torch.Tensor) -> int:
        """A number that two tensors share only if they are equal on every input."""
        block, x = self._block(tensor), _hidden(tensor)
        if block is not None and block.history is not None:
            return self._numbers[repr((block.history, x.shape, x.stride(), x.storage_offset()))]
        entries = x.detach().to_dense().resolve_conj().clone(memory_format=torch.contiguous_format)
        digest = hashlib.sha256(entries.view(-1).view(torch.uint8).numpy()).digest()  # type: ignore[arg-type]
        number = self._numbers[repr((digest, x.shape, x.dtype, x.stride() if _is_dense(x) else x.layout))]
        if number in self._earlier:
            return number
        return next((k for k, old in self._earlier.items() if _differ_by_rounding(old, x)), number)

    def release(self, tensor: Opaque, what: str) -> torch.Tensor:
        """The entries of a constant, which from now on may be read unseen."""
        if self.varies(tensor):
            raise self.stop(
                what,
                "it takes a value that depends on the input out of PyTorch's operations, where it cannot be "
                "followed; compute with those alone, and remove any logging of such values but a plain print",
            )
        self._blocks.pop(tensor.hidden.untyped_storage(), None)
        return tensor.hidden

    def text_for_an_error(self) -> str:
        if len(self._questions) <= self._doubted.get("question", math.inf):
            return ""
        self.gave_text = True
        return UNKNOWN

    def stop(self, name: str, reason: str) -> UnsupportedError:
        self.refusal = self.refusal or UnsupportedError(f"{self._place(name)}: {reason}")
        return self.refusal

    # Operations

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if has_other_subclass(types):
            return NotImplemented
        if torch.is_inference_mode_enabled() and _is_composite(func):  # otherwise PyTorch has taken it apart
            with self:
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        self._operations += 1
        name, given = name_of(func), tensors_in((args, kwargs))
        varies = name not in FILLS and any(map(self.varies, given))
        if varies and name == "index_put" and (result := self._assign(func, args, kwargs)) is not None:
            return result
        if varies or torch.Tag.nondeterministic_seeded in func.tags:
            result = self._record(func, args, kwargs)
        else:
            result = _call(func, args, kwargs)
            known = [x.untyped_storage() for x in map(_hidden, given) if _is_dense(x)]
            for x in filter(_may_hold_the_input, tensors_in(result)):
                storage = x.untyped_storage()  # if it is not resizable, NumPy shares it
                if storage.resizable() and (name == "lift_fresh" or storage not in known):
                    self._blocks[storage] = _Block(x.dtype)
                    if "empty" in name:  # so that it is the same in each call
                        x.zero_()
        return _on_tensors(result, lambda x: self._for_the_model(x, given))

    def _assign(self, func: Any, args: Any, kwargs: Any) -> Any:
        """``y[mask] = number`` is a choice, in which no shape varies."""
        a = bound(func, args, kwargs)
        target, values, (*before, mask) = a["self"], a["values"], a["indices"]
        plain = not tensors_in(before) and not a["accumulate"] and values.numel() == 1
        if not (plain and mask is not None and mask.dtype == torch.bool and self.varies(mask)):
            return None
        with self:
            shape = [*mask.shape, *[1] * (target.ndim - len(before) - mask.ndim)]
            chosen = _ATEN.where.self(_ATEN.view(_ATEN.clone(mask), shape), _ATEN.view(values, []), target)
            return _ATEN.copy_(target, chosen) if func._schema.is_mutable else chosen

    def _record(self, func: Any, args: Any, kwargs: Any) -> Any:
        name, given = name_of(func), tensors_in((args, kwargs))
        self._refuse_what_hides_its_effect(func, given)
        targets = written(func, args, kwargs)
        blocks = [self._opened(name, x) for x in targets]
        sizes = [_hidden(x).untyped_storage().nbytes() for x in targets]
        shown = {key: value for key, value in kwargs.items() if key != "generator"}
        history = self._numbers[repr((func, _on_tensors((args, shown), lambda x: {self.meaning(x)})))]
        node = self.graph.call_function(func, *_on_tensors((args, shown), self._node))
        node.meta["place"] = self._place(name.strip("_"))
        node.meta["number"] = self._operations
        if self._doubted.get("number") == self._operations and "question" not in self._doubted:
            raise _Failure
        node.meta["reads"] = [self.meaning(x) if self.varies(x) else None for x in given]
        try:
            result = _call(func, args, shown)
        except Exception as error:
            if func.is_view:
                self.graph.erase_node(node)
                raise
            raise self.stop(name, f"it fails, and might not on another input: {error}") from error
        if any(0 < n != _hidden(x).untyped_storage().nbytes() for x, n in zip(targets, sizes, strict=True)):
            raise self.stop(name, "it resizes a tensor in place; let it return a new one")
        for k, block in enumerate(blocks):
            block.history = self._numbers[f"argument {k} after {history}"]
        if isinstance(result, int | float | complex):
            return self._answer(node, history, result)
        for k, x in enumerate(tensors_in(result)):
            if not _is_dense(x) or x.is_neg() or x.is_complex():
                raise self.stop(name, "sparse, quantised and complex activations are not supported")
            fresh = _Block(x.dtype, self._numbers[f"result {k} of {history}"])
            if self._blocks.setdefault(x.untyped_storage(), fresh).dtype != x.dtype:
                raise self.stop(name, "it reads the bits of a tensor as another type")
        self._name(result, node)
        node.meta["gives"] = [self.meaning(x) for x in tensors_in(result)]
        return result

    def _refuse_what_hides_its_effect(self, func: Any, given: list[torch.Tensor]) -> None:
        name = name_of(func)
        if func.namespace != "aten":
            raise self.stop(name, "it is not one of PyTorch's basic operations; write it with those")
        if name in ("resize", "resize_as", "set"):
            raise self.stop(name, "it replaces the memory of a tensor; use a view or a new tensor")
        by_a_mask = any(x.dtype in _MASKS and self.varies(x) for x in given[1:])
        if torch.Tag.dynamic_output_shape in func.tags and (
            by_a_mask or name not in ("index", "masked_select")
        ):
            raise self.stop(name, VARYING_SHAPE)

    def _opened(self, name: str, target: torch.Tensor) -> _Block:
        """The block of a tensor that is about to be written to."""
        block: _Block | None = self._block(target)
        if block is None or block.dtype != target.dtype:
            raise self.stop(
                name,
                "it writes what is random or depends on the input into a tensor that can be read unseen, "
                "such as a buffer or one that NumPy shares; write into a new tensor of floats",
            )
        if block.history is None:
            entries = torch.empty(0, dtype=block.dtype).set_(_hidden(target).untyped_storage())
            block.start = self.graph.call_function(_ATEN.clone.default, (self._node(entries),))
            block.history = self.meaning(entries)
        return block

    def _answer(self, node: torch.fx.Node, history: int, truth: Any) -> Any:
        number = node.meta["question"] = self._questions.setdefault(history, len(self._questions))
        doubted = self._doubted.get("question", math.inf)
        if number > doubted:
            raise self.stop("item", "the model goes on")
        return not truth if number == doubted else truth

    # Tensors

    def _block(self, tensor: torch.Tensor) -> Any:
        x = _hidden(tensor)
        return self._blocks.get(x.untyped_storage()) if _is_dense(x) else None

    def _for_the_model(self, result: torch.Tensor, given: list[torch.Tensor]) -> torch.Tensor:
        for x in given:
            if _hidden(x) is result:
                if isinstance(x, Opaque):  # its shape may have changed
                    x.become(result)
                return x
        views = (x.hidden.untyped_storage() for x in given if isinstance(x, Opaque))
        is_hidden = _is_dense(result) and (self._block(result) or result.untyped_storage() in views)
        return Opaque(result, self) if is_hidden else result

    def _node(self, tensor: torch.Tensor) -> Any:
        x = _hidden(tensor)
        if not self.varies(x):
            name = f"constant{self.meaning(x)}"
            if not hasattr(self.constants, name):
                self.constants.register_buffer(name, x.detach().clone())
            return self.graph.get_attr(name)
        if x not in self._nodes:  # a view from when its block was constant
            if x.dtype != (block := self._block(x)).dtype:
                raise self.stop("view", "it reads the bits of a tensor as another type")
            layout = (block.start, list(x.shape), list(x.stride()), x.storage_offset())
            self._nodes[x] = self.graph.call_function(_ATEN.as_strided.default, layout)
        return self._nodes[x]

    def _name(self, result: Any, node: torch.fx.Node) -> None:
        if isinstance(result, torch.Tensor):
            self._nodes[result] = node
        elif isinstance(result, list | tuple):
            for k, part in enumerate(result):
                self._name(part, self.graph.call_function(operator.getitem, (node, k)))

    def _place(self, name: str) -> str:
        """The operation's name, its number, and the submodule that runs it."""
        frame, scope = inspect.currentframe(), "the model"
        while frame is not None:
            module = frame.f_locals.get("self") if frame.f_code.co_name == "_call_impl" else None
            if id(module) in self._scopes:
                kind, path = type(module).__name__, self._scopes[id(module)]
                scope = f"the {kind} module {path!r}" if path else f"{kind}.forward"
                break
            frame = frame.f_back
        return f"{name} (operation {max(self._operations - 1, 0)}, in {scope})"


def _hidden(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.hidden if isinstance(tensor, Opaque) else tensor


def _differ_by_rounding(a: torch.Tensor, b: torch.Tensor) -> bool:
    """As weights do that a model normalises in place in each call. That is not taken for a state."""
    alike = (a.shape, a.dtype) == (b.shape, b.dtype) and _is_dense(a) and _is_dense(b) and a.itemsize >= 4
    return alike and a.is_floating_point() and torch.allclose(a, b, rtol=4 * torch.finfo(a.dtype).eps, atol=0)


def _is_composite(func: Any) -> bool:
    has_kernel = partial(torch._C._dispatch_has_kernel_for_dispatch_key, func.name())
    return func.namespace != "prim" and has_kernel(_COMPOSITE) and not has_kernel(torch._C.DispatchKey.CPU)


def _is_dense(tensor: torch.Tensor) -> bool:
    return tensor.layout == torch.strided and not (tensor.is_quantized or tensor.is_nested)


def _may_hold_the_input(tensor: torch.Tensor) -> bool:
    """Constant integers stay plain, since PyTorch reads some sizes and indices straight from memory."""
    return _is_dense(tensor) and tensor.is_cpu and (tensor.is_floating_point() or tensor.dtype == torch.bool)


def _on_tensors(values: Any, function: Any) -> Any:
    return tree_map_only(torch.Tensor, function, values)


def _call(func: Any, args: Any, kwargs: Any) -> Any:
    args, kwargs = _on_tensors((args, kwargs), _hidden)
    return func(*args, **kwargs)
