"""`%load_ext tf_leak_lint`, which gives the magics `%leaks` and `%%leaks`."""

from __future__ import annotations

import ast
import contextlib
import importlib.metadata
import io
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from rich.console import Console

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._hosts.arguments import Parser
from tf_leak_lint._hosts.watching import raise_unless_clean
from tf_leak_lint._output.formats import render
from tf_leak_lint._output.results import Results
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._runtime.probe import graphs
from tf_leak_lint._runtime.profiling.gate import parse_size
from tf_leak_lint._runtime.profiling.kernel_cells import add_kernel_cells
from tf_leak_lint._runtime.profiling.live import LiveRun
from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.page import html_fragment
from tf_leak_lint._runtime.profiling.report import Report
from tf_leak_lint._runtime.profiling.static_check import with_versions
from tf_leak_lint._runtime.profiling.terminal import print_report
from tf_leak_lint._settings.model import CONFIDENCES, Overrides
from tf_leak_lint._settings.resolver import SettingsResolver


def load(shell: Any) -> None:
    def leaks(line: str, cell: str | None = None) -> None:
        """Check the cells so far, or run this one and say where its time and memory go.

        %leaks [--confidence low]
        %%leaks [--fail-on-growth] [--allow-growth SIZE]
        """
        if cell is None:
            _check_cells(line)
        else:
            _run_cell(shell, line, cell)

    shell.register_magic_function(leaks, magic_kind="line_cell")


@contextlib.contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise sys.modules["IPython.core.error"].UsageError(str(error)) from None


def _check_cells(line: str) -> None:
    parser = Parser("%leaks", "Check the cells that this session has run, and run nothing.")
    parser.add_argument("--confidence", choices=CONFIDENCES)
    notebook = add_kernel_cells(Outline())
    sources = Sources(notebook)
    with _as_usage_error():
        overrides = Overrides(confidence=parser.parse(shlex.split(line)).confidence)
        linter = Linter(sources, SettingsResolver(with_versions(overrides, _versions())))
        findings = [finding for path in notebook for finding in linter.check(path)]
    print(render("full", Results(findings, len(notebook), sources)).rstrip() or "No findings.")


def _versions() -> dict[str, str | None]:
    """Those that are loaded, or else those that an import would give."""
    versions = graphs.versions()
    if not versions["tensorflow"] and not versions["keras"]:
        for package in importlib.metadata.packages_distributions().get("tensorflow", [])[:1]:
            versions["tensorflow"] = importlib.metadata.version(package)
    return versions


def _run_cell(shell: Any, line: str, cell: str) -> None:
    parser = Parser("%%leaks", "Run the cell, and say where its time and its memory go.")
    parser.add_argument("--fail-on-growth", action="store_true")
    parser.add_argument("--allow-growth", metavar="SIZE")
    with _as_usage_error():
        options = parser.parse(shlex.split(line))
        budget = None if options.allow_growth is None else parse_size(options.allow_growth)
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
