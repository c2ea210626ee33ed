"""A JSON object as named arrays."""

import json
from collections.abc import Mapping
from typing import Any

from .._base.errors import FormatError
from .._base.numbers import Array, ieee, to_fraction, to_literals
from .reading import MAX_TEXT_BYTES, check_size


@ieee
def decode(text: str) -> dict[str, Any]:
    """Unquoted integers are exact, and other unquoted numbers are the nearest doubles."""
    try:
        document = json.loads(text, parse_int=_integer, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        rest = text[error.pos : error.pos + 20].partition("\n")[0]
        place = f"line {error.lineno}, column {error.colno} ({repr(rest) if rest else 'its end'})"
        raise FormatError(f"not valid JSON at {place}: {error.msg}") from None
    except RecursionError:
        raise FormatError("its brackets are nested too deeply") from None
    if not isinstance(document, dict):
        raise FormatError('the file must hold one JSON object, such as {"W0": [[1]], "b0": [0]}')
    return document


@ieee
def encode(entries: Mapping[str, Array]) -> bytes:
    """One key on each line. Numbers that JSON lacks, such as 1/3 and infinity, are quoted."""
    lines = [
        f'  "{key}": {json.dumps(array.tolist() if array.dtype.kind in "iU" else to_literals(array))}'
        for key, array in entries.items()
    ]
    data = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    check_size(len(data), MAX_TEXT_BYTES, "the size in bytes as JSON (.npz holds more)")
    return data


def _integer(digits: str) -> int:
    return int(digits) if len(digits) < 100 else to_fraction(digits).numerator


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = {}
    for key, value in pairs:
        if key in result:
            raise FormatError(f"the key {key[:40]!r} appears twice")
        result[key] = value
    return result
