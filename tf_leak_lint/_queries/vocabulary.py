"""Whether a loop's own words say that it counts steps or goes through data.

A word may show that a loop is hot. None ever makes a loop cold, or silences a finding.
"""

from __future__ import annotations

import re

from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._queries.syntax import children
from tf_leak_lint._source import ir

_STEPS = frozenset({"step", "epoch", "episode", "iter", "iteration", "generation", "trial"})
_SOURCES = frozenset({"dataset", "loader"})  # a loop over several of these goes through no data
_DATA = _SOURCES | frozenset(
    {"data", "batch", "minibatch", "chunk", "sample", "row", "file", "path"}
    | {"image", "img", "photo", "frame", "text"}
)
_PLURAL = re.compile(r"(?<=ch)es$|s$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def counts_steps(loop: Loop) -> bool:
    return not _STEPS.isdisjoint(_words(loop))


def goes_through_data(loop: Loop) -> bool:
    return not _DATA.isdisjoint(_words(loop))


def _words(loop: Loop) -> set[str]:
    """The last word of its target and of what it runs over: `batch_sizes` is no batch."""
    node = loop.site.node
    if isinstance(node, ir.Loop):
        parts = [node.subject, node.target]
    elif isinstance(node, ir.Clause):
        parts = [node.iterable, node.target]
    else:
        parts = [*node.arguments[-1:]] if isinstance(node, ir.Call) else []
    names = [name for part in parts if part is not None for name in _names(part)]
    words = [word.lower() for name in names for word in _WORD.findall(name)[-1:]]
    return {*words, *[_PLURAL.sub("", word) for word in words if word[:-1] not in _SOURCES]}


def _names(node: ir.Node) -> list[str]:
    match node:
        case ir.Name(id=name) | ir.Attribute(name=name):
            return [name]
        case ir.Call(function=ir.Name(id="range" | "xrange" | "trange"), arguments=[_, stop, *_]):
            return _names(stop)
        case ir.Call(function=function, arguments=arguments):
            return [name for part in (function, *arguments[:1]) for name in _names(part)]
    return [name for part in children(node) for name in _names(part)]
