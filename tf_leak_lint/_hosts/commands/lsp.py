"""`tf-leak-lint lsp`."""

from __future__ import annotations

import importlib.util

from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.arguments import Parser


def main(argv: list[str]) -> int:
    parser = Parser("lsp", "Start the language server on standard input and output.")
    parser.add_argument("--stdio", action="store_true", help="no effect; some editors pass it")
    parser.parse(argv)
    if importlib.util.find_spec("pygls") is None:
        raise UsageError("the language server needs the `lsp` extra: pip install 'pygls>=2'")
    from tf_leak_lint._hosts.lsp.server import serve
    from tf_leak_lint._source.plain_nodes import vouch_for_threads

    vouch_for_threads()
    serve()
    return 0
