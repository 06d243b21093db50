"""Comments in Python source, told from strings without parsing, so in any version's syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_STRING = (
    r"'''[^\\']*(?:(?:\\.|'(?!''))[^\\']*)*(?:''')?"
    r'|"""[^\\"]*(?:(?:\\.|"(?!""))[^\\"]*)*(?:""")?'
    r"|'[^\\'\n]*(?:\\.[^\\'\n]*)*'?"
    r'|"[^\\"\n]*(?:\\.[^\\"\n]*)*"?'
)
_STRING_OR_COMMENT = re.compile(rf"(#[^\n]*)|{_STRING}", re.DOTALL)
# The group is what stays. A `#` with a quote after it may be in an f-string's nested string.
_LINE = re.compile(
    r"""((?:[^\n#'"\\]*[^ \t\n#'"\\]"""
    rf"""|[ \t]*(?:{_STRING}|#[^\n'"\0]*['"\0][^\n]*|\\\s*#?))*)"""
    r"[ \t]*(?:#[^\n]*)?\n?(?:[ \t]*(?:#[^\n\0]*)?\n)*",
    re.DOTALL,
)


class Comment(NamedTuple):
    line: int
    column: int
    text: str


def comments(code: str) -> Iterator[Comment]:
    line, counted = 1, 0
    for match in _STRING_OR_COMMENT.finditer(code):
        if match[1]:
            start = match.start()
            line += code.count("\n", counted, start)
            counted = start
            yield Comment(line, start - code.rfind("\n", 0, start), match[1])


def without_comments(code: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: "" if match[1] else match[0], code)


def names_and_operators(code: str) -> str:
    """The code without its strings and comments."""
    return _STRING_OR_COMMENT.sub(" ", code)


def without_filler(code: str) -> str:
    """Removes blank lines, and the comments that cannot be part of a string."""
    return "\n".join(_LINE.findall(f"\n{code}\n"))
