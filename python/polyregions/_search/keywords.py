"""The keywords that questions share, declared once. `Options` checks their values."""

import inspect
import os
from collections.abc import Callable
from concurrent.futures import Executor
from functools import wraps
from typing import Annotated, Any, ParamSpec, TypeAlias, TypedDict, TypeVar, get_args

_P = ParamSpec("_P")
_R = TypeVar("_R")


class ListingKeywords(TypedDict, total=False):
    threads: int | None
    progress: bool | None
    timeout: float | None
    limit: int | None


class SearchKeywords(ListingKeywords, total=False):
    executor: Executor | None
    checkpoint: str | os.PathLike[str] | None


KeywordsAndStyle: TypeAlias = Annotated[Any, ListingKeywords]  # those, and any others


def take_keywords(style: dict[str, Any]) -> dict[str, Any]:
    """Move the search's own out of `KeywordsAndStyle`."""
    return {name: style.pop(name) for name in ListingKeywords.__annotations__ if name in style}


def spelled_out(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Make ``**keywords: Unpack[...]`` look and act like those keywords, each None by default.

    tools/spelled_out.py does the same for the API reference, which is made from the source.
    """
    signature = inspect.signature(function)
    *parameters, packed = signature.parameters.values()
    for name, kind in get_args(packed.annotation)[-1].__annotations__.items():
        parameters.append(inspect.Parameter(name, packed.KEYWORD_ONLY, default=None, annotation=kind))
    names = {parameter.name for parameter in parameters}
    is_open = packed.annotation is KeywordsAndStyle

    @wraps(function)
    def checked(*args: _P.args, **keywords: _P.kwargs) -> _R:
        for name in keywords:
            if name not in names and not is_open:
                raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument {name!r}")
        return function(*args, **keywords)

    vars(checked)["__signature__"] = signature.replace(
        parameters=parameters + [packed.replace(annotation=Any)] * is_open
    )
    return checked
