"""Rule pages for hovers, and as files that a diagnostic can link to."""

from __future__ import annotations

from functools import cache

import platformdirs

from tf_leak_lint._hosts.rule_pages import rule_page
from tf_leak_lint._project.writing import write_atomically
from tf_leak_lint._rules.registry import Rule, all_rules


def summary_of(code: str) -> str:
    """The page without its examples and tables, which would not fit a hover."""
    rule = _rule(code)
    parts = [f"**{rule.name}** ({rule.code}): {rule.summary}", rule.why]
    return "\n\n".join([*parts, f"**Instead:** {rule.instead}"])


def _rule(code: str) -> Rule:
    return next(rule for rule in all_rules() if rule.code == code)


@cache
def _page(code: str) -> bytes:
    return rule_page(_rule(code)).encode()


def link_to_page(code: str) -> str | None:
    """The page as a file in the user's cache folder, where a link outlasts the server."""
    file = platformdirs.user_cache_path("tf-leak-lint", appauthor=False) / "rules" / f"{code}.md"
    page = _page(code)
    try:
        if not file.is_file() or file.read_bytes() != page:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, page)
    except OSError:
        return None
    return file.as_uri()
