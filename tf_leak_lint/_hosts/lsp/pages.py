"""Rule pages for hovers, and as files that a diagnostic can link to."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from tf_leak_lint._hosts.rule_pages import rule_page
from tf_leak_lint._rules.registry import all_rules


@cache
def page_of(code: str) -> str:
    return rule_page(next(rule for rule in all_rules() if rule.code == code))


def link_to_page(folder: Path, code: str) -> str | None:
    """Writes the page into `folder` when it is first linked to."""
    file = folder / f"{code}.md"
    try:
        if not file.exists():
            file.write_text(page_of(code), encoding="utf-8")
    except OSError:
        return None
    return file.as_uri()
