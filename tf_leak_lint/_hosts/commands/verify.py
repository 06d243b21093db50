"""`tf-leak-lint verify`: run the fixtures under TensorFlow and judge them."""

from __future__ import annotations

import signal
import sys

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.arguments import Parser, one_of
from tf_leak_lint._output.escaping import json_text
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._runtime.interpreter import find_python
from tf_leak_lint._runtime.verification import output
from tf_leak_lint._runtime.verification.fixtures import Fixture, all_fixtures
from tf_leak_lint._runtime.verification.installation import Installation, identify
from tf_leak_lint._runtime.verification.runner import verify
from tf_leak_lint._runtime.verification.verdict import FixtureResult
from tf_leak_lint._settings.selectors import code_prefix

_WIDTH_IN_A_FILE = 132


def _parser() -> Parser:
    parser = Parser(
        "verify",
        "Run each rule's fixtures and their fixed twins under TensorFlow, or under Keras 3 on JAX "
        "or PyTorch, and check that they show what they claim. Exits 1 if one does not.",
    )
    parser.add_argument("rules", nargs="*", metavar="RULE", help="a code or a name (default: all)")
    parser.add_argument(
        "--python",
        action="append",
        metavar="EXE",
        help="an interpreter that has TensorFlow or Keras 3; may be repeated (default: this one)",
    )
    parser.add_argument(
        "--format",
        "--output-format",
        type=one_of(("table", "json")),
        default="table",
        help="table (the default) or json",
    )
    return parser


def main(argv: list[str]) -> int:
    options = _parser().parse(argv)
    fixtures = _select(options.rules or ["ALL"])
    pythons = [find_python(name) for name in options.python or [None]]
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)
    runs: list[tuple[Installation, list[FixtureResult]]] = []
    # Unwinding, as Ctrl-C does, is what stops the fixtures that are running.
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        for installation in [identify(python) for python in pythons]:
            runs.append((installation, _verify_with_progress(installation, fixtures)))
            if options.format == "table":
                console.line(len(runs) > 1)
                output.print_table(console, *runs[-1])
    finally:
        signal.signal(signal.SIGTERM, previous)
    if options.format == "json":
        sys.stdout.write(json_text(output.as_json(runs)))
    return int(any(verdict.status == "failed" for _, verdicts in runs for verdict in verdicts))


def _select(selectors: list[str]) -> list[Fixture]:
    prefixes = tuple(code_prefix(selector) for selector in selectors)
    fixtures = all_fixtures()
    rules = [rule for rule in all_rules() if rule.code.startswith(prefixes)]
    selected = [fixture for rule in rules for fixture in fixtures if fixture.rule == rule.name]
    if not selected:
        raise UsageError(f"`{selectors[0]}` concerns the file, not TensorFlow, and has no fixture")
    return selected


def _verify_with_progress(
    installation: Installation, fixtures: list[Fixture]
) -> list[FixtureResult]:
    with Progress(
        *Progress.get_default_columns()[:2],
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    ) as progress:
        task = progress.add_task(installation.title, total=len(fixtures))
        return verify(installation, fixtures, lambda verdict: progress.advance(task))
