"""The catalogue: a rule is a function with a code, a name and a docstring."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tf_leak_lint._analysis.program import Program
    from tf_leak_lint._rules.problem import Problem

Query = Callable[["Program"], Iterator["Problem"]]


class Rule(NamedTuple):
    code: str
    name: str
    summary: str  # one sentence
    why: str  # Markdown paragraphs: why it is bad, and when the rule is silent
    instead: str  # Markdown: what to write
    query: Query | None  # None for the rules about the file itself
    general: bool = False  # it yields to any other rule that has the same cause
    run_kinds: tuple[str, ...] = ()  # the growth that it explains under `run`, main kind first


_RULES = [
    Rule(
        "TFL001",
        "unreadable-file",
        "A file that needs checking cannot be read, decoded or parsed.",
        "Nothing in the file, or in the notebook cell that the finding names, was checked.",
        "Mend what the message names, or leave the file out with the `exclude` setting.",
        None,
    ),
    Rule(
        "TFL002",
        "unused-suppression",
        "A suppression comment silences nothing.",
        "A stale comment hides the next real finding on its line. This rule is off by default.",
        "Remove the comment.",
        None,
    ),
]


def rule(
    code: str, name: str, *, general: bool = False, run_kinds: tuple[str, ...] = ()
) -> Callable[[Query], Query]:
    """Register a query. Its docstring is a summary, the reasons, then `Instead: ...`."""

    def register(query: Query) -> Query:
        summary, _, rest = inspect.cleandoc(query.__doc__ or "").partition("\n\n")
        why, _, instead = rest.partition("\n\nInstead: ")
        instead = instead[:1].upper() + instead[1:]
        _RULES.append(Rule(code, name, summary, why, instead, query, general, run_kinds))
        return query

    return register


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule, in order of code."""
    package = importlib.import_module("tf_leak_lint._rules.catalogue")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return tuple(sorted(_RULES, key=lambda entry: entry.code))
