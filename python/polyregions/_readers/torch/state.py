"""Run the user's own model, and leave it as it was."""

import builtins
import random
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, cast

import numpy as np
import torch

from ..._base.errors import InvalidInputError


@contextmanager
def borrowed(model: torch.nn.Module) -> Iterator[Callable[[], None]]:
    """Put the model on the CPU and in evaluation mode. What this yields undoes all that it has done since."""
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.no_grad())
        stack.enter_context(torch.autocast("cpu", enabled=False))
        stack.enter_context(torch.device("cpu"))
        stack.enter_context(_without_printing())
        if "torch._dynamo" in sys.modules:  # otherwise nothing is compiled, and loading it takes seconds
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        state = _State(model)
        stack.callback(state.restore)

        def reset() -> None:
            state.restore()
            for tensor in state.tensors:
                if not tensor.is_cpu:
                    tensor.data = tensor.data.cpu()
            for module in model.modules():
                if isinstance(module, torch.nn.DataParallel):
                    module.device_ids = []
            try:
                model.eval()
            except NotImplementedError:  # what torch.export made has its mode built in
                for module in model.modules():
                    module.training = False

        reset()
        yield reset


@contextmanager
def _without_printing() -> Iterator[None]:
    """A tensor that is only printed cannot affect the model, so it is never turned into text."""
    plain, thread = builtins.print, threading.current_thread()
    running, streams = True, (sys.stdout, sys.stderr)

    def print(*values: Any, **options: Any) -> None:
        quiet = running and threading.current_thread() is thread
        if not (quiet and (options.get("file") or sys.stdout) in streams):
            plain(*values, **options)

    builtins.print = print
    try:
        yield
    finally:
        running = False
        if builtins.print is print:  # otherwise an import in another thread has wrapped it
            builtins.print = plain


class _State:
    """What a call might change: what the model's attributes, hooks and closures hold, and random seeds."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.tensors: list[torch.Tensor] = []
        self._undo: list[Callable[[], Any]] = [
            partial(random.setstate, random.getstate()),
            partial(np.random.set_state, np.random.get_state()),
        ]
        seen: dict[int, Any] = {}
        waiting: deque[tuple[Any, bool]] = deque([(model, True), (torch.default_generator, True)])
        while waiting:
            value, near = waiting.popleft()
            if id(value) in seen or isinstance(value, type | ModuleType):
                continue
            seen[id(value)] = value
            parts = self._keep(value)
            if parts is not None:
                near = near or isinstance(value, torch.nn.Module)
                waiting.extend((part, near) for part in parts)
            elif near and hasattr(value, "__dict__"):
                # A helper object is part of the model. The objects in that, such as a trainer's, are not.
                waiting.append((vars(value), False))

    def restore(self) -> None:
        for undo in self._undo:
            undo()

    def _keep(self, value: Any) -> list[Any] | None:
        """Note how to restore one object, and give the objects in it. None for one of an unknown kind."""
        if isinstance(value, torch.nn.Module):
            forward = getattr(type(value), "forward", None)
            return [vars(value), *self._keep_scripted(value), *value.children(), forward]
        if isinstance(value, torch.Tensor):
            self._keep_tensor(value)
        elif isinstance(value, torch.Generator | np.random.RandomState):
            self._undo.append(partial(value.set_state, cast(Any, value.get_state())))
        elif isinstance(value, np.random.Generator):
            self._undo.append(partial(setattr, value.bit_generator, "state", value.bit_generator.state))
        elif isinstance(value, np.ndarray) and value.flags.writeable and not isinstance(value, np.memmap):
            self._undo.append(partial(np.copyto, value, value.copy()))
        elif isinstance(value, dict | list | set | deque):
            self._undo.append(partial(_refill, value, contents := _contents(value)))
            return contents
        elif isinstance(value, tuple):
            return list(value)
        elif isinstance(value, CellType):
            with suppress(ValueError):  # it is empty
                self._undo.append(partial(setattr, value, "cell_contents", value.cell_contents))
                return [value.cell_contents]
        elif isinstance(value, FunctionType):
            named = (value.__globals__.get(name) for name in value.__code__.co_names)
            models = [x for x in named if isinstance(x, torch.nn.Module | torch.Tensor)]
            return [value.__closure__, value.__defaults__, *models]
        elif isinstance(value, MethodType):
            return [value.__self__, value.__func__]
        elif isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        else:
            return None
        return []

    def _keep_tensor(self, tensor: torch.Tensor) -> None:
        if torch.nn.parameter.is_lazy(tensor) or tensor.is_meta:
            raise InvalidInputError(
                "the model has parameters without values; load its weights, or run a lazy module once"
            )
        data, saved, trained = tensor.data, tensor.detach().to("cpu", copy=True), tensor.requires_grad

        def undo() -> None:
            tensor.data = data
            if tensor.requires_grad != trained:
                tensor.requires_grad = trained
            if data.layout != torch.strided or not torch.equal(data.cpu(), saved):
                with torch.inference_mode(data.is_inference()), suppress(RuntimeError):  # an expanded one
                    data.copy_(saved)

        self.tensors.append(tensor)
        self._undo.append(undo)

    def _keep_scripted(self, module: Any) -> list[Any]:
        """TorchScript keeps a module's attributes outside of Python."""
        if not isinstance(module, torch.jit.ScriptModule):
            return []
        compiled: Any = module._c
        listed = torch._C._jit_debug_module_iterators(compiled)["named_attributes"]  # type: ignore[attr-defined]
        attributes = {name: value for name, value in listed if not isinstance(value, torch._C.ScriptObject)}
        self._undo += [partial(compiled.setattr, *item) for item in attributes.items()]
        return list(attributes.values())


def _contents(container: Any) -> list[Any]:
    return [x for item in container.items() for x in item] if isinstance(container, dict) else list(container)


def _refill(container: Any, contents: list[Any]) -> None:
    if list(map(id, _contents(container))) == list(map(id, contents)):
        return
    container.clear()
    if isinstance(container, dict):
        for key, value in zip(contents[::2], contents[1::2], strict=True):
            container[key] = value
    else:
        (container.update if isinstance(container, set) else container.extend)(contents)
