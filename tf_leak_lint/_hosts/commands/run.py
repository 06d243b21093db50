"""`tf-leak-lint run`: run the user's program and say where its time and its memory go."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
from pathlib import Path

from rich.console import Console

from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.arguments import Parser
from tf_leak_lint._hosts.commands.program_arguments import (
    check_writable,
    program_of,
    seconds,
    split,
)
from tf_leak_lint._output.escaping import json_text
from tf_leak_lint._runtime.interpreter import choose_interpreter
from tf_leak_lint._runtime.profiling.comparison import compare
from tf_leak_lint._runtime.profiling.gate import parse_size
from tf_leak_lint._runtime.profiling.page import html_page
from tf_leak_lint._runtime.profiling.saved import read_report
from tf_leak_lint._runtime.profiling.session import run_program
from tf_leak_lint._runtime.profiling.supervisor import Limits
from tf_leak_lint._runtime.profiling.terminal import print_report

_FLAGS_WITH_A_VALUE = (
    "--python",
    "--max-seconds",
    "--max-memory",
    "--allow-growth",
    "--compare",
    "--json",
    "--html",
)


def _parser() -> Parser:
    parser = Parser(
        "run",
        "Run a program unchanged, and report on standard error where its time and memory go. "
        "Everything after SCRIPT or `-m MODULE` goes to the program.",
    )
    parser.usage = "%(prog)s [FLAG...] (SCRIPT | NOTEBOOK | -m MODULE) [ARG...]"
    add = parser.add_argument
    add(
        "--python",
        metavar="EXE",
        help="the program's interpreter (default: the active or the project's environment)",
    )
    add("--max-seconds", type=seconds, metavar="N", help="stop the program after N seconds")
    add("--max-memory", type=_bytes, metavar="SIZE", help="stop it at a size such as 500M or 4G")
    add("--fail-on-growth", action="store_true", help="exit 1 if a line keeps growing")
    add("--allow-growth", type=_bytes, metavar="SIZE", help="exit 1 only if more than this grows")
    add("--compare", type=Path, metavar="OLD.json", help="show an earlier report beside this one")
    add("--json", type=Path, metavar="FILE", help="also write the report as JSON")
    add("--html", type=Path, metavar="FILE", help="also write the report as a page with plots")
    return parser


def main(argv: list[str]) -> int:
    own, rest = split(argv, _FLAGS_WITH_A_VALUE)
    options = _parser().parse(own)
    program = program_of(rest)
    for path in filter(None, (options.json, options.html)):
        check_writable(path, program)
    limits = Limits(options.max_seconds, options.max_memory)
    old = read_report(options.compare) if options.compare else None
    python = choose_interpreter(options.python, program.script)
    ending, report, outline = run_program(python, program, limits, options.allow_growth)
    comparison = compare(old, report) if old else []
    try:
        if options.json:
            options.json.write_text(json_text(report.as_json()), encoding="utf-8")
        if options.html:
            options.html.write_text(html_page(report, outline, comparison), encoding="utf-8")
    finally:
        print_report(Console(stderr=True, highlight=False), report, comparison)
    if ending.limit is None and ending.status != 0:
        return _end_as_the_program_did(ending.status)
    is_gate = options.fail_on_growth or options.allow_growth is not None
    if ending.limit == "memory" or (is_gate and report.verdict == "grows"):
        return 1
    if is_gate and not report.has_framework:
        raise UsageError("the gate cannot judge a program that never imports TensorFlow or Keras")
    if is_gate and report.verdict == "inconclusive":
        raise UsageError("the gate cannot judge so short a run; let it make 20 steps or more")
    return 0


def _end_as_the_program_did(status: int) -> int:
    if status < 0:
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        return 128 - status
    return status - 2**32 if status >= 2**31 else status  # Windows's codes fill 32 bits


def _bytes(text: str) -> int:
    try:
        return parse_size(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
