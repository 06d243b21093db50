"""`tf-leak-lint explain`."""

from __future__ import annotations

from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.arguments import Parser
from tf_leak_lint._hosts.rule_pages import rule_page
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._settings.selectors import code_prefix


def main(argv: list[str]) -> int:
    parser = Parser("explain", "Show one rule's page, with its measurements.")
    parser.add_argument("rule", metavar="CODE-OR-NAME", help="such as TFL203 or predict-in-loop")
    selector = parser.parse(argv).rule
    prefix = code_prefix(selector)
    rules = [rule for rule in all_rules() if rule.code.startswith(prefix)]
    if len(rules) > 1:
        codes = ", ".join(rule.code for rule in rules)
        raise UsageError(f"`{selector}` names several rules; choose one of {codes}")
    print(rule_page(rules[0]).rstrip())
    return 0
