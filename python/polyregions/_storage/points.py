"""Reading input points: a NumPy array, or text with one point a line."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from .._base.errors import FormatError, quoted
from .._base.numbers import Array, exact_array
from .atomic import PathLike
from .headings import ordered_columns
from .npz_file import Archive
from .reading import format_suffix, naming, read_bytes, read_text

_SEPARATORS = ";\t, "  # where a line has several, the first wins
_MOST_HEADINGS = 1000
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_EXPECTED = "expected one point a line, with one of comma, semicolon, tab or space between its numbers"


class _Line(NamedTuple):
    number: int
    separator: str
    cells: list[str]
    is_comment: bool


def read_points(path: PathLike, count: int, names: Sequence[tuple[str, int]] = ()) -> Array:
    """An exact array. docs/command.md says what text may look like.

    Text must hold `count` points. `names` has the name and the size of each of a model's inputs.
    """
    contents = read_bytes(path) if format_suffix(path) == ".npy" else read_text(path)
    with naming(path):
        points = _array(contents) if isinstance(contents, bytes) else _rows(contents, count, names)
        return exact_array(points, "points")


def _array(data: bytes) -> Array:
    """A .npy file is a member of a .npz archive, whose reader checks the sizes and unpickles nothing."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("the array.npy", data)
    return Archive(buffer.getvalue())["the array"]


def _rows(text: str, count: int, names: Sequence[tuple[str, int]]) -> list[list[float | str]]:
    above, rows = _headings_and_rows(text, count)
    table = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    columns = [k for k, column in enumerate(table) if not all(map(_is_word, filter(None, column)))]
    columns = ordered_columns(columns, len(table), [(line.cells, line.is_comment) for line in above], names)
    cells = [[(table[k][i], row.number, k) for k in columns] for i, row in enumerate(rows)]
    _check_decimal_commas([cell for row in cells for cell in row])
    return [[_number_at(*cell) for cell in row] for row in cells]


def _headings_and_rows(text: str, count: int) -> tuple[list[_Line], list[_Line]]:
    """The lines above the points, and those of the points. A file with too many is not read to its end."""
    above: list[_Line] = []
    rows: list[_Line] = []
    for line in _lines(text):
        if not rows and (line.is_comment or _is_heading(line)):
            above.append(line)
        elif not line.is_comment:
            rows.append(line)
        if len(rows) > count + 1 or len(above) > _MOST_HEADINGS:
            break
    if not rows:
        raise FormatError(f"it holds no numbers; {_EXPECTED}")
    first = list(filter(None, rows[0].cells))
    if len(rows) == count + 1 and first == list(map(str, range(len(first)))):  # as pandas numbers columns
        above.append(rows.pop(0))
    if len(rows) != count:
        found = (
            f"has only {len(rows)} from line {rows[0].number} on"
            if len(rows) < count
            else f"goes on at line {rows[count].number} with {quoted(rows[count].cells)}"
        )
        raise FormatError(
            f"it must hold {count} points, one a line, but {found}. Headings go "
            "on top, and are words or 0, 1, 2 and so on; # starts a comment, also in a cell such as #N/A"
        )
    return above, rows


def _is_heading(line: _Line) -> bool:
    """It has no number; or has words, and is a sentence such as "Rows 1 to 3" or has only one number."""
    numbers = sum(map(_is_number, line.cells))
    return numbers == 0 or (any(map(_is_word, line.cells)) and (numbers == 1 or line.separator == " "))


def _lines(text: str) -> Iterator[_Line]:
    """Those that are not blank. A comment that stands alone may be a heading, as numpy.savetxt writes it."""
    for number, line in enumerate(io.StringIO(text), 1):
        content, _, comment = line.partition("#")
        is_comment = not content.strip()
        if (chosen := comment if is_comment else content).strip(f'{_SEPARATORS}"\n'):
            yield _Line(number, *_split(chosen, number), is_comment)


def _split(line: str, number: int) -> tuple[str, list[str]]:
    """The separator and the cells."""
    line = re.sub(r",\t+(?=\S)", ",", line.strip(" \n"))
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        separator = sniffer.sniff(re.sub('"[^"]*"', "x", line.strip()), _SEPARATORS).delimiter
    except csv.Error:
        separator = "\t"  # there is one cell
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise FormatError(f"line {number}: {error}; {_EXPECTED}") from None
    return separator, [cell.strip() for cell in cells]


def _check_decimal_commas(cells: list[tuple[str, int, int]]) -> None:
    commas = [(cell, number) for cell, number, _ in cells if _DECIMAL_COMMA.fullmatch(cell)]
    with_points = any("." in cell for cell, _, _ in cells)
    if commas and (with_points or all(_MAYBE_THOUSANDS.fullmatch(cell) for cell, _ in commas)):
        raise FormatError(
            f"line {commas[0][1]}: the comma in {quoted(commas[0][0])} may mark decimals or thousands; "
            "save the numbers with a decimal point and no thousands separator"
        )


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and not _is_number(cell)


def _is_number(cell: str) -> bool:
    return _number(cell) is not None


def _number(cell: str) -> float | str | None:
    """Integers and ratios stay text, which is read exactly. A decimal is the nearest double."""
    plain = cell.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?\d+(/\d+)?", plain):
        return plain
    try:
        return float(plain.replace(",", ".") if _DECIMAL_COMMA.fullmatch(plain) else plain)
    except ValueError:
        return None


def _number_at(cell: str, line: int, column: int) -> float | str:
    if (value := _number(cell)) is None:
        problem = f"{quoted(cell)} is not a number" if cell else "the cell is empty, or a comment"
        raise FormatError(f"line {line}, column {column + 1}: {problem}; {_EXPECTED}")
    return value
