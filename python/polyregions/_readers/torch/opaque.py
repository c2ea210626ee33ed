"""The tensors that a model is given while it is traced. They have a shape and a type, but no entries.

So whatever reads entries must ask PyTorch's dispatcher, where the trace sees it, or fail. The list of methods
below is not what makes that safe. It gives good messages, and lets a model read its own constants.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

if TYPE_CHECKING:
    from .recorder import Recorder

_READERS = {
    *("__array__", "__dlpack__", "__reduce_ex__", "data_ptr", "numpy", "storage", "untyped_storage"),
    *("__complex__", "__float__", "__format__", "__int__", "__repr__", "apply_", "map_", "tolist"),
}
_SET_DATA = torch.Tensor.data.__set__  # type: ignore[attr-defined]
_ENTRYWISE = {"abs", "add", "clamp", "clip", "div", "mul", "neg", "relu", "rsub", "sub"}
VARYING_SHAPE = "the shape of its result depends on the input; use `torch.where(mask, a, b)` or `clamp`"


class Opaque(torch.Tensor):
    """Stands for `hidden`, which the recorder alone computes with. After the trace it acts as that tensor."""

    hidden: torch.Tensor
    recorder: "Recorder"
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    def __new__(cls, hidden: torch.Tensor, recorder: "Recorder") -> Any:
        with torch.inference_mode(False), torch._C.DisableTorchFunction():
            layout = (hidden.shape, hidden.stride(), hidden.storage_offset())
            self: Any = torch.Tensor._make_wrapper_subclass(
                cls, *layout, dtype=hidden.dtype, device=hidden.device
            )
        torch._C._set_throw_on_mutable_data_ptr(self)
        self.hidden, self.recorder = hidden, recorder
        return self

    def become(self, hidden: torch.Tensor) -> None:
        with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
            _SET_DATA(self, Opaque(hidden, self.recorder))
        self.hidden = hidden

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        """Reached only where the recorder is not in force."""
        if has_other_subclass(types):
            return NotImplemented
        what = f"{func} in another thread, or with PyTorch's modes switched off"
        args, kwargs = tree_map_only(Opaque, lambda x: x.recorder.release(x, what), (args, kwargs or {}))
        return func(*args, **kwargs)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.clone()


def has_other_subclass(types: Any) -> bool:
    """Such a class turns an operation into others, on the tensors inside it."""
    return any(x is not Opaque and x.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__ for x in types)


def _reader(name: str) -> Callable[..., Any]:
    def read(self: Opaque, *args: Any, **kwargs: Any) -> Any:
        if name in ("__format__", "__repr__") and (text := self.recorder.text_for_an_error()):
            return text
        with torch.utils._python_dispatch._disable_current_modes():
            return getattr(self.recorder.release(self, f"`{name}`"), name)(*args, **kwargs)

    return read


for _name in _READERS:
    setattr(Opaque, _name, _reader(_name))


class Selection(Opaque):
    """``y[mask]``, whose length varies. It may be changed entrywise, and assigned under the same mask."""

    whole: Any  # also the entries that were not selected
    mask: int

    @classmethod
    def of(cls, whole: Any, mask: int) -> "Selection":
        self: Selection = cls(whole.hidden, whole.recorder)
        self.whole, self.mask = whole, mask
        return self

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        operands = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        first = next(x for x in operands if isinstance(x, Selection))
        name, recorder = func.__name__.strip("_"), first.recorder
        whole_args, whole_kwargs = tree_map_only(Selection, lambda x: x.whole, (args, kwargs or {}))
        if name == "setitem" and args[2] is first and type(args[1]) is Opaque:
            target, mask, values = whole_args
            if recorder.meaning(mask) == first.mask and target.shape == mask.shape:
                return target.copy_(torch.where(mask, values, target))
        alike = (x.mask == first.mask if isinstance(x, Selection) else x.ndim == 0 for x in operands)
        if name in _ENTRYWISE and all(alike):
            return cls.of(func(*whole_args, **whole_kwargs), first.mask)
        raise recorder.stop("index", VARYING_SHAPE)

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        first = next(x for x in tree_leaves((args, kwargs)) if isinstance(x, Selection))
        raise first.recorder.stop("index", VARYING_SHAPE)


class Shortcuts(TorchFunctionMode):
    """Catches ``y[mask]``, and what evades the dispatcher and the methods above, such as ``y.data = z``."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func == _SET_DATA and Selection not in map(type, args):
            target, source = args
            if isinstance(target, Opaque):
                alias = source.detach()
                return target.become(alias.hidden if isinstance(alias, Opaque) else alias)
            if isinstance(source, Opaque):
                args = (target, source.recorder.release(source, "an assignment to `data`"))
        elif func is torch.Tensor.__getitem__ and all(type(x) is Opaque for x in args):
            x, mask = args
            if mask.dtype == torch.bool and mask.shape == x.shape and mask.recorder.varies(mask):
                return Selection.of(x.clone(), mask.recorder.meaning(mask))
        elif getattr(func, "__name__", "") in _READERS and args and isinstance(args[0], Opaque):
            func = getattr(Opaque, func.__name__)
        return func(*args, **(kwargs or {}))
