"""`%load_ext tf_leak_lint`, which gives the cell magic `%%leaks`."""

from __future__ import annotations

import ast
import io
import shlex
import sys
from typing import Any

from rich.console import Console

from tf_leak_lint._hosts.arguments import Parser
from tf_leak_lint._hosts.watching import raise_unless_clean
from tf_leak_lint._runtime.profiling.gate import parse_size
from tf_leak_lint._runtime.profiling.live import LiveRun
from tf_leak_lint._runtime.profiling.page import html_fragment
from tf_leak_lint._runtime.profiling.report import Report
from tf_leak_lint._runtime.profiling.terminal import print_report


def load(shell: Any) -> None:
    def leaks(line: str, cell: str) -> None:
        """Check the cell, run it, and name the lines that grow.

        %%leaks [--fail-on-growth] [--allow-growth SIZE]
        """
        _run_cell(shell, line, cell)

    shell.register_magic_function(leaks, magic_kind="cell")


def _run_cell(shell: Any, line: str, cell: str) -> None:
    parser = Parser("%%leaks", "Check the cell, run it, and name the lines that grow.")
    parser.add_argument("--fail-on-growth", action="store_true")
    parser.add_argument("--allow-growth", metavar="SIZE")
    try:
        options = parser.parse(shlex.split(line))
        budget = None if options.allow_growth is None else parse_size(options.allow_growth)
    except ValueError as error:
        raise sys.modules["IPython.core.error"].UsageError(str(error)) from None
    text = f"# %%leaks\n{cell}"  # so that lines count as they do on the screen
    code = shell.transform_cell(text)
    file = shell.compile.cache(code, len(shell.history_manager.input_hist_raw) - 1, text)
    tree = shell.transform_ast(shell.compile.ast_parse(code, file))
    run = LiveRun("%%leaks", budget)
    run.check_cells()
    try:
        with run.recording():
            tree = ast.fix_missing_locations(run.add_counters(tree, file))
            exec(shell.compile(tree, file, "exec"), shell.user_global_ns, shell.user_ns)
    finally:
        if run.report is not None:
            _show(run, run.report)
    if run.report is not None and (options.fail_on_growth or budget is not None):
        raise_unless_clean(run.report)


def _show(run: LiveRun, report: Report) -> None:
    text = io.StringIO()
    print_report(Console(file=text, color_system=None, force_jupyter=False), report)
    forms = {"text/plain": text.getvalue(), "text/html": html_fragment(report, run.outline)}
    sys.modules["IPython.display"].display(forms, raw=True)
