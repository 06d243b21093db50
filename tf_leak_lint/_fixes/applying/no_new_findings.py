"""Keeps only the fixes that bring no new finding."""

from __future__ import annotations

from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

from tf_leak_lint._fixes.applying.checks import Fixable
from tf_leak_lint._fixes.applying.drafts import Drafts

# Tells a finding from the others in its file, while the lines around it move.
_Identity = tuple[Path, str, str, str]


def apply_fixes(drafts: Drafts, wanted: Callable[[Fixable], bool]) -> None:
    """Apply all the fixes. In files where that brings a finding, try them one at a time."""
    drafts.apply(wanted)
    troubled = drafts.made_worse()
    if not troubled:
        return
    doubted = {
        _identity(finding): finding.cause
        for findings in drafts.findings_before.values()
        for finding in findings
        if wanted(finding) and finding.cause.path in troubled
    }
    queues = [[each for each in doubted if each[0] == path] for path in troubled]

    def apply_but_doubted() -> set[Path]:
        drafts.revert(troubled)
        drafts.apply(lambda finding: wanted(finding) and _identity(finding) not in doubted)
        return drafts.made_worse()

    for turn in zip_longest(*queues):
        trials = [each for each in turn if each is not None]
        causes = {each: doubted.pop(each) for each in trials}
        worse = apply_but_doubted()
        doubted.update((each, causes[each]) for each in trials if each[0] in worse)
    worse = apply_but_doubted()
    drafts.held_back |= dict.fromkeys(doubted.values(), "the fix would bring another finding")
    while worse:
        drafts.revert(worse)
        worse = drafts.made_worse()


def _identity(finding: Fixable) -> _Identity:
    statement = finding.cause_statement
    return finding.cause.path, finding.code, statement.scope, statement.text
