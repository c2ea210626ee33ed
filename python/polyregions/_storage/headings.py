"""Which column of a table goes to which input of a model."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase

from .._base.errors import FormatError, quoted

_Words = tuple[str | int, ...]  # a heading in lower case and without punctuation: "X[0, 2]" is ("x", 0, 2)

_NOT_INPUTS = {"label", "labels", "class", "target", "output", "index", "idx", "id", "row", "unnamed"}
_IN_ORDER = "If the columns are the model's inputs in their order, remove the headings"


def ordered_columns(
    columns: list[int], width: int, above: Sequence[tuple[list[str], bool]], names: Sequence[tuple[str, int]]
) -> list[int]:
    """Those of the columns of numbers that are inputs, in the inputs' order. The table has `width` columns.

    `above` has the cells of each line above the numbers, and whether it is a comment. `names` has the name
    and the size of each input, if the model has names.
    """
    # A line of headings has one for each column, except perhaps a first one of row names.
    lines = [
        ({k: cells[k] for k in columns if cells[k]}, is_comment)
        for cells, is_comment in above
        if len(columns) > 1 and len(cells) > columns[-1]
        if all(cells[k] for k in columns[1:]) and not any(cells[width:])
    ]
    for headings, _ in lines:
        if names and (matched := _by_name(headings, names)):
            return matched
    if names:
        _check_unnamed(above, [headings for headings, is_comment in lines if not is_comment], names)
    for headings, _ in lines:
        _check_order({heading: _words(heading) for heading in headings.values()})
    return min((list(headings) for headings, _ in lines), key=len, default=columns)


def _words(heading: str) -> _Words:
    parts = re.findall(r"([0-9]{1,18})|([^\W0-9_]+)", heading.casefold())
    return tuple(int(digits) if digits else letters for digits, letters in parts)


def _by_name(headings: dict[int, str], names: Sequence[tuple[str, int]]) -> list[int] | None:
    """An input of several numbers has its name and an index over each."""
    words = {k: _words(heading) for k, heading in headings.items()}
    matched: list[int] = []
    for name, size in names:
        own = _words(name)
        indices = {
            k: heading[len(own) :]
            for k, heading in words.items()
            if heading[: len(own)] == own and not any(_stem(heading[len(own) :]))
        }
        if size == 1 and () in indices.values():
            indices = {k: index for k, index in indices.items() if not index}
        if len(indices) != size or len(set(indices.values())) != size:
            return None
        matched += sorted(indices, key=indices.__getitem__)
    return matched if len(set(matched)) == len(matched) else None


def _check_unnamed(
    above: Sequence[tuple[list[str], bool]], lines: list[dict[int, str]], names: Sequence[tuple[str, int]]
) -> None:
    """No line matches the model's names, so none may use them, or have other names than numbered ones."""
    known = {_words(name) for name, _ in names}
    suspects = [cells for cells, _ in above if any(_words(cell) in known for cell in cells)]
    for headings in lines:
        words = list(map(_words, headings.values()))
        if len(set(map(_stem, words))) > 1 or len(set(words)) < len(words):
            suspects.append(list(headings.values()))
    if suspects:
        expected = (name if size == 1 else f"{name}_0 to {name}_{size - 1}" for name, size in names)
        raise FormatError(
            f"the headings {quoted(suspects[0])} do not name each of the model's inputs once, over a "
            f"column of numbers: {', '.join(expected)}. {_IN_ORDER}"
        )


def _stem(words: _Words) -> tuple[str, ...]:
    return tuple(part if isinstance(part, str) else "" for part in words)


def _check_order(headings: dict[str, _Words]) -> None:
    """Refuse headings that suggest a column that is no input, or another order."""
    latest: dict[tuple[str, ...], str] = {}
    is_y_a_label = ("x",) not in headings.values() and any(_stem(w) == ("x", "") for w in headings.values())
    for heading, words in headings.items():
        stem = _stem(words)
        if (
            stem[:1] == ("unnamed",)
            or (stem and set(stem) <= _NOT_INPUTS)
            or (stem == ("y",) and is_y_a_label)
        ):
            raise FormatError(f"the column {quoted(heading)} seems to be no input; remove it. {_IN_ORDER}")
        if stem in latest and words < headings[latest[stem]]:
            raise _disorder(latest[stem], heading)
        latest[stem] = heading
    letters = "".join(heading.casefold() for heading in headings)
    if len(letters) == len(headings) and "".join(sorted(letters)) in ascii_lowercase:
        for first, second in pairwise(letters):
            if first > second:
                raise _disorder(first, second)


def _disorder(first: str, second: str) -> FormatError:
    return FormatError(
        f"the heading {quoted(first)} comes before {quoted(second)}, so the order of the inputs "
        f"is unclear; sort the columns. {_IN_ORDER}"
    )
