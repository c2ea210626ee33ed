"""What a public module does to the names that it exports."""

from functools import cached_property
from types import FunctionType
from typing import Any


def publish(namespace: dict[str, Any]) -> None:
    """Make a module the home of its `__all__`, so that pickles and tracebacks name no private module.

    Methods move with their class, or doctest would pass over them. `inspect.getsource` still finds functions
    and methods, but no longer a whole class, which it looks for in the file of its `__module__`.
    """
    for value in filter(callable, map(namespace.__getitem__, namespace["__all__"])):
        value.__module__ = namespace["__name__"]
        for name, member in vars(value).items():
            method = getattr(member, "__func__", member)
            if isinstance(method, FunctionType | cached_property) and not name.startswith("_"):
                method.__module__ = value.__module__
