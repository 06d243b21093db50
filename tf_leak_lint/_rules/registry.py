"""The catalogue: a rule is a function with a code, a name and a docstring."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tf_leak_lint._queries.program import Program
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
    supersedes: tuple[str, ...] = ()  # rules that yield to it on one cause, by name
    wrong_result: bool = False  # so it is reported in tests too

    def outranks(self, other: Rule) -> bool:
        """Which of two rules speaks for a cause that both have found."""
        if other.name in self.supersedes or self.name in other.supersedes:
            return other.name in self.supersedes
        return self._rank < other._rank

    @property
    def _rank(self) -> tuple[bool, bool, str]:
        return self.general, not self.wrong_result, self.code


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
    code: str,
    name: str,
    *,
    general: bool = False,
    run_kinds: tuple[str, ...] = (),
    supersedes: tuple[str, ...] = (),
    wrong_result: bool = False,
) -> Callable[[Query], Query]:
    """Register a query. Its docstring is a summary, the reasons, then `Instead: ...`."""

    def register(query: Query) -> Query:
        summary, _, rest = inspect.cleandoc(query.__doc__ or "").partition("\n\n")
        why, _, instead = rest.partition("\n\nInstead: ")
        instead = instead[:1].upper() + instead[1:]
        _RULES.append(
            Rule(
                code,
                name,
                summary,
                why,
                instead,
                query,
                general,
                run_kinds,
                supersedes,
                wrong_result,
            )
        )
        return query

    return register


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule, in order of code."""
    package = importlib.import_module(__name__.rpartition(".")[0])
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return tuple(sorted(_RULES, key=lambda entry: entry.code))
