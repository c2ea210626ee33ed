"""What identifies the function of a sweep: its code, and the values and the user's code that it names.

Digests are the same in every process. Those of pickles are not: they hold addresses, and the order of sets.
"""

import copyreg
import dis
import hashlib
import importlib.util
import inspect
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from .._base.display import plain

Identity: TypeAlias = dict[str, str]  # the digest of each part, under its name in a message

BYTECODE = sys.implementation.cache_tag  # digests of code can be compared only where this is the same

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    Path(__file__).parents[1],
)
_READS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF")
_LOGGING = ("append", "extend")
# What Python keeps in a class for itself, in part only once it is needed.
_BOOKKEEPING = {"__doc__", "__module__", "__dict__", "__weakref__", "__slotnames__", "__firstlineno__"}
_BOOKKEEPING |= {"__annotations__", "__dataclass_fields__", "_abc_impl"}


def identity_of(measure: Callable[..., Any]) -> Identity:
    """Empty if it cannot be found."""
    digests = _Digests(inspect.unwrap(measure))
    try:
        if not isinstance(measure, FunctionType) or not digests.is_users(measure):
            return {"its code or what it holds": digests.of(measure)}
        return {part: digests.of([value]) for part, value in digests.parts(measure)}
    except Exception:  # it may name any object, such as one that is nested too deeply
        return {}


class _Digests:
    """A library's functions and classes count by name. The package of `measure` is never a library."""

    def __init__(self, measure: Callable[..., Any]) -> None:
        self._package = str(getattr(measure, "__module__", "")).partition(".")[0]
        self._seen: dict[int, tuple[Any, str]] = {}  # with the value, so that its id is not used again

    def of(self, value: Any) -> str:
        value = plain(value)
        if type(value) in (type(None), bool, float, complex, str):
            return repr(value)
        if type(value) is int:
            return hex(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            digest = hashlib.sha256(type(value).__qualname__.encode())
            for piece in self._pieces(value):
                digest.update(piece if isinstance(piece, memoryview) else f"{self.of(piece)},".encode())
            self._seen[id(value)] = value, digest.hexdigest()
        return self._seen[id(value)][1]

    def is_users(self, value: FunctionType | type | ModuleType) -> bool:
        if isinstance(value, FunctionType):  # a decorator may have changed its __module__
            name, file = value.__globals__.get("__name__", ""), value.__globals__.get("__file__")
        else:
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__
            file = getattr(
                value if isinstance(value, ModuleType) else sys.modules.get(name), "__file__", None
            )
        package = str(name).partition(".")[0]
        return package == self._package or not (package in sys.stdlib_module_names or _is_installed(file))

    def parts(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        yield "its code", function.__code__
        yield "a default of its arguments", (function.__defaults__, function.__kwdefaults__)
        steps, scope = list(_instructions(function.__code__)), function.__globals__ | _closure(function)
        # A list that is only added to is a log, and changes no result.
        read = {
            step.argval
            for step, after in pairwise(steps)
            if step.opname in _READS and step.argval in scope
            if not (isinstance(scope[step.argval], list) and after.argval in _LOGGING)
        }
        attributes = sorted({step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")})
        for name in sorted(read):
            yield from self._named(name, scope[name], attributes)
        for name in sorted({step.argval for step in steps if step.opname == "IMPORT_NAME"}):
            with suppress(ImportError, ValueError, OSError):  # it need not be loaded yet, so its file counts
                top = importlib.util.find_spec(name.partition(".")[0])
                if top and not _is_installed(top.origin) and (spec := importlib.util.find_spec(name)):
                    yield f"the module {name}", Path(spec.origin or "").read_bytes()

    def _named(self, name: str, value: Any, attributes: list[str]) -> Iterator[tuple[str, Any]]:
        yield f"the value of {name}", value
        if isinstance(value, FunctionType) or (isinstance(value, ModuleType) and self.is_users(value)):
            for attribute in attributes:
                if attribute in vars(value) and attribute not in name.split(".")[1:]:
                    yield from self._named(f"{name}.{attribute}", vars(value)[attribute], attributes)

    def _pieces(self, value: Any) -> Iterator[Any]:
        if isinstance(value, bytes):
            yield memoryview(value)
        elif type(value) in (list, tuple, dict):
            yield from value.items() if isinstance(value, dict) else value
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.of, value))
        elif isinstance(value, CodeType):
            yield value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_exceptiontable
            yield from ((step.opname, step.argval) for step in dis.get_instructions(value))
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, FunctionType | type):
            yield from self._definition(value)
        elif isinstance(value, property | cached_property):
            yield value.fget if isinstance(value, property) else value.func
        elif isinstance(value, MappingProxyType):
            yield dict(value)
        elif isinstance(value, np.ndarray):
            yield str(value.dtype), value.shape
            yield value.tolist() if value.dtype.hasobject else np.ravel(value).view(np.uint8).data
        elif (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            yield str(value.dtype), tuple(value.shape)
            yield value.detach().cpu().to_dense().contiguous().reshape(-1).view(torch.uint8).numpy()
        else:
            yield type(value), inspect.getattr_static(value, "__wrapped__", None) and value.__wrapped__
            yield from _state(value)

    def _definition(self, value: FunctionType | type) -> Iterator[Any]:
        if not self.is_users(value):
            yield value.__module__, value.__qualname__
            if isinstance(value, FunctionType):  # a decorator keeps the user's function there
                yield _closure(value)
        elif isinstance(value, FunctionType):
            yield from self.parts(value)
        else:
            yield value.__bases__
            yield {name: member for name, member in vars(value).items() if name not in _BOOKKEEPING}


def _is_installed(file: str | None) -> bool:
    return file is not None and any(Path(file).is_relative_to(str(folder)) for folder in _LIBRARIES)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _closure(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def _state(value: Any) -> list[Any]:
    """What a pickle would hold. A file or a lock holds nothing."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = value.__reduce_ex__(4) if reducer is None else reducer(value)
    except Exception:  # whatever a class raises to say that it cannot be pickled
        return []
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
