"""Rewrite Python 2's own syntax as Python 3, moving no code to another line or column.

What the analysis needs survives: every operand is still evaluated, in its place.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*|\\\n)"
    r"|(?P<string>[a-zA-Z]{0,2}(?:"
    r"'''[^\\']*(?:(?:\\.|'(?!''))[^\\']*)*(?:''')?"
    r'|"""[^\\"]*(?:(?:\\.|"(?!""))[^\\"]*)*(?:""")?'
    r"|'[^\\'\n]*(?:\\.[^\\'\n]*)*'?"
    r'|"[^\\"\n]*(?:\\.[^\\"\n]*)*"?'
    r")(?<!\w))"
    r"|(?P<number>\.?\d(?:[eE][-+]|[\w.])*)"
    r"|(?P<word>\w+)|<>|\S|\n",
    re.DOTALL,
)
_LONG = re.compile(r"(?:\d+|0[xX][\da-fA-F]+)[lL]")
_OCTAL = re.compile(r"0[0-7]+")
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_BLOCKS = frozenset(
    {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"}
)

_Token = re.Match[str]
_Edit = tuple[int, str]  # text to write over what is at an offset


def as_python3(code: str) -> str:
    """Rewrites the code, keeping its length and its line breaks."""
    characters = list(code)
    for statement in _statements(code):
        for rewrite in (_literals, _print_or_exec, _commas, _tuple_parameters):
            for start, text in rewrite(statement):
                characters[start : start + len(text)] = text
    return "".join(characters)


def with_tabs_expanded(code: str) -> str:
    """Expands the tabs in indents, which Python 2 lets mix with spaces. This moves columns."""
    pieces, done = [], 0
    for first, *_ in _statements(code):
        start = code.rfind("\n", 0, first.start()) + 1
        indent = code[start : first.start()]
        if "\t" in indent and indent.isspace():
            pieces += [code[done:start], indent.expandtabs(8)]
            done = first.start()
    return "".join(pieces) + code[done:]


def _statements(code: str) -> Iterator[list[_Token]]:
    """The tokens of each simple statement, and of each compound statement's header."""
    tokens: list[_Token] = []
    depth = 0
    for token in _TOKEN.finditer(code + "\n"):
        text = token[0]
        depth = max(0, depth + (text in _OPENING) - (text in _CLOSING))
        ends_header = text == ":" and tokens and tokens[0][0] in _BLOCKS
        if depth == 0 and (text in ("\n", ";") or ends_header):
            if tokens:
                yield tokens
            tokens = []
        elif text != "\n" and token.lastgroup != "comment":
            tokens.append(token)


def _literals(tokens: list[_Token]) -> Iterator[_Edit]:
    in_backticks = False
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        text, start = token[0], token.start()
        if text == "`":
            yield start, ")" if in_backticks else "("
            in_backticks = not in_backticks
        elif text == "<>":
            yield start, "!="
        elif token.lastgroup == "string" and text[:2].lower() == "ur":
            yield start, " "
        elif token.lastgroup == "number":
            digits = text[:-1] if _LONG.fullmatch(text) else text
            yield (
                start,
                (str(int(digits, 8)) if _OCTAL.fullmatch(digits) else digits).ljust(len(text)),
            )
        elif text == "async" and (following is None or following.lastgroup != "word"):
            yield start, "asyn_"


def _print_or_exec(tokens: list[_Token]) -> Iterator[_Edit]:
    """`print a, b` becomes the tuple `0,    a, b`."""
    if tokens[0][0] in ("print", "exec") and len(tokens) > 1:
        operand = tokens[1]
        is_apart = operand.start() > tokens[0].end()
        if operand.lastgroup or operand[0] in "`{~" or (operand[0] == "[" and is_apart):
            yield tokens[0].start(), "0,".ljust(len(tokens[0][0]))


def _commas(tokens: list[_Token]) -> Iterator[_Edit]:
    """Rewrites the commas of `raise Error, message` and `except Error, name`."""
    if tokens[0][0] in ("raise", "except"):
        depth = 0
        for token in tokens:
            depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
            if token[0] == "," and depth == 0:
                yield token.start(), "|"


def _tuple_parameters(tokens: list[_Token]) -> Iterator[_Edit]:
    """`lambda (key, value): ...` takes one parameter, which is left unnamed."""
    depth = 0
    list_depth = 1 if tokens[0][0] == "def" else None  # that of the parameters being read
    in_tuple = False
    for before, token in pairwise(tokens):
        depth += (before[0] in _OPENING) - (before[0] in _CLOSING)
        if before[0] == "lambda":
            list_depth = depth
        if depth != list_depth:
            if in_tuple:
                yield token.start(), " " * len(token[0])
            continue
        in_tuple = token[0] == "(" and before[0] in ("lambda", ",", "(")
        if in_tuple:
            yield token.start(), "_"
        elif token[0] == ":":
            list_depth = None
