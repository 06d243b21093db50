"""Runs libcst's native parser with plain records in place of libcst's own node classes.

The parser builds each node by calling the class of that name in the module `libcst`. Those classes
are frozen and validate themselves, which takes over half of a parse, and importing them takes
longer than checking a file. Lowering only reads a tree once, so it needs neither.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import sys
import threading
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

from tf_leak_lint._source.libcst_release import libcst_folder, libcst_release

# This is no public interface, so any other release is used in the ordinary way.
_TESTED_RELEASES = ("1.8", "1.9", "1.10")
# Over half of the nodes are these, which lowering never looks at.
_UNREAD = (
    *("AssignEqual", "Colon", "Comma", "Comment", "Dot", "EmptyLine", "Newline"),
    *("ParenthesizedWhitespace", "SimpleWhitespace", "TrailingWhitespace"),
)


class PlainNode(SimpleNamespace):
    # The parser leaves out a field that is None.
    annotation = asname = asynchronous = cause = conversion = default = exc = finalbody = None
    format_spec = guard = inner_for_in = keyword = lower = lpar = module = msg = name = None
    orelse = pattern = returns = rpar = star = star_arg = star_kwarg = step = type = None
    type_parameters = upper = value = None


class PlainSyntaxError(Exception):
    def __init__(self, message: str, raw_line: int, **_: object) -> None:
        super().__init__(message)
        self.message = message
        self.raw_line = raw_line


_threads_are_ours = threading.Event()


def vouch_for_threads() -> None:
    """Declares that no other thread of this process will import libcst."""
    _threads_are_ours.set()


def is_available() -> bool:
    """Whether the fast path can be used. It cannot while another thread might import libcst."""
    return (threading.active_count() <= 2 or _threads_are_ours.is_set()) and _native() is not None


def parse_module(code: str) -> Any:
    """Parses code into plain records. Raises `PlainSyntaxError`."""
    native = _native()
    assert native is not None
    real = sys.modules.get("libcst")
    sys.modules["libcst"] = _stand_in()
    try:
        return native.parse_module(code)
    finally:
        if real is None:
            del sys.modules["libcst"]
        else:
            sys.modules["libcst"] = real


@cache
def _native() -> ModuleType | None:
    if libcst_release().rpartition(".")[0] not in _TESTED_RELEASES:
        return None
    spec = importlib.machinery.PathFinder.find_spec("libcst.native", [str(libcst_folder())])
    if spec is None or spec.loader is None:
        return None
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return native


@cache
def _stand_in() -> ModuleType:
    module = ModuleType("libcst")

    def node_class(name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        made = vars(module)[name] = type(name, (PlainNode,), {})
        return made

    # The parser imports the module for each node, and an import is slow if this flag is missing.
    spec = SimpleNamespace(_initializing=False)
    vars(module).update(__getattr__=node_class, __spec__=spec, ParserSyntaxError=PlainSyntaxError)
    vars(module).update(dict.fromkeys(_UNREAD, "".format))  # the quickest way to drop keywords
    return module
