"""The bracketed syntax of SMT-LIB, in which VNN-LIB is written."""

import re
from collections.abc import Iterable, Iterator

from ..._base.errors import FormatError, UnsupportedError
from ..._base.polling import polled

MAX_DEPTH = 100

_WORD = re.compile(r'[^\s();"\[]*+\[[^\[\]();]*+\]|[^\s();"]++')  # with any indices, as in X[0, 1]
# A form of words alone, which is most of a large file; a round bracket; a comment; a string; or a word.
_TOKEN = re.compile(rf'\([^();"]*+\)|[()]|;.*|"[^"]*"|{_WORD.pattern}|"')


class Form(list["str | Form"]):
    """The words and forms inside a pair of brackets."""

    __slots__ = ("line",)
    line: int

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def error(self, message: str) -> FormatError:
        return FormatError(f"line {self.line}: {message}")

    def unsupported(self, message: str) -> UnsupportedError:
        return UnsupportedError(f"line {self.line}: {message}")


def _tokens(line: str) -> Iterable[str]:
    """A whole file may be one line."""
    return _TOKEN.findall(line) if len(line) < 1000 else (match[0] for match in polled(_TOKEN.finditer(line)))


def parse(text: str) -> Iterator[Form]:
    """The outermost forms of a text whose lines end in a line feed."""
    unclosed: list[Form] = []
    for number, line in enumerate(polled(text.split("\n")), 1):
        for token in _tokens(line):
            if token == ")" and unclosed:
                form = unclosed.pop()
            elif token[0] == "(":
                inside = token[1:-1]
                form = Form(_WORD.findall(inside) if "[" in inside else inside.split())
                form.line = number
                if len(unclosed) == MAX_DEPTH:
                    raise form.error(f"brackets are nested more than {MAX_DEPTH} deep")
                if token == "(":
                    unclosed.append(form)
                    continue
            elif token[0] == ";":
                break
            elif unclosed:
                unclosed[-1].append(token)
                continue
            else:
                raise FormatError(f"line {number}: expected '(' or a comment after ';', not {token[:40]!r}")
            if unclosed:
                unclosed[-1].append(form)
            else:
                yield form
    if unclosed:
        raise unclosed[0].error("a bracket opened here is never closed")
