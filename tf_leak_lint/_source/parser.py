"""From the code of one file or cell to libcst's statements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tf_leak_lint._source import plain_nodes
from tf_leak_lint._source.document import Unreadable
from tf_leak_lint._source.limits import check_nesting


class Parsed(NamedTuple):
    statements: Sequence[object]
    code: str  # has the statements' tokens, and the length and line breaks of the original


def parse(code: str) -> Parsed:
    """Parses Python 3, or else Python 2. Call it on a deep stack. Raises `Unreadable`."""
    check_nesting(code)
    try:
        return Parsed(_statements(code), code)
    except Unreadable:
        from tf_leak_lint._source.python2 import as_python3, with_tabs_expanded

        modern = as_python3(code)
        check_nesting(modern)  # backticks have become brackets
        return Parsed(_statements(with_tabs_expanded(modern)), modern)


def _statements(code: str) -> Sequence[object]:
    if not plain_nodes.is_available():
        return _libcst_statements(code)
    try:
        statements: Sequence[object] = plain_nodes.parse_module(code + "\n").body
    except plain_nodes.PlainSyntaxError as error:
        raise _syntax_error(code, error.message, error.raw_line) from None
    except ValueError as error:
        raise _syntax_error(code, str(error), 1) from None
    return statements


def _libcst_statements(code: str) -> Sequence[object]:
    import libcst

    try:
        return libcst.parse_module(code + "\n").body
    except libcst.ParserSyntaxError as error:
        raise _syntax_error(code, error.message, error.raw_line) from None
    except (libcst.CSTValidationError, libcst.CSTLogicError, SyntaxError, ValueError) as error:
        raise _syntax_error(code, str(error), 1) from None


def _syntax_error(code: str, message: str, line: int) -> Unreadable:
    """Describes a failed parse in CPython's words, which are clearer than libcst's."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(code)
    except SyntaxError as error:
        message, line = error.msg, error.lineno or line
    except (ValueError, RecursionError, MemoryError) as error:
        message = str(error) or message
    else:
        message = "libcst cannot parse it: " + message.partition(": expected one of")[0]
    return Unreadable(f"syntax error: {message}", min(max(line, 1), code.count("\n") + 1))
