"""`tf-leak-lint trial`: run the start of training without and with a change, and compare."""

from __future__ import annotations

import argparse
import contextlib
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tf_leak_lint._errors import UsageError
from tf_leak_lint._fixes.applying.fixed_files import FixedFile, FixRefused
from tf_leak_lint._hosts.arguments import Parser
from tf_leak_lint._hosts.commands.program_arguments import (
    check_writable,
    program_of,
    seconds,
    split,
)
from tf_leak_lint._hosts.terminal import tell
from tf_leak_lint._output.escaping import json_text, printable
from tf_leak_lint._output.patch import patch, print_patches
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.paths import relative
from tf_leak_lint._runtime.interpreter import choose_interpreter
from tf_leak_lint._runtime.trial import report
from tf_leak_lint._runtime.trial.fixes import try_fixes
from tf_leak_lint._runtime.trial.judging import DIFFERS, INCONCLUSIVE, SAME
from tf_leak_lint._runtime.trial.revision import files_at, try_against
from tf_leak_lint._runtime.trial.runner import Runner

_FLAGS_WITH_A_VALUE = ("--python", "--against", "--steps", "--max-seconds", "--json")
_DEFAULT_STEPS = 50
_DEFAULT_SECONDS = 900
_STATUS = {SAME: 0, DIFFERS: 1, INCONCLUSIVE: 2}
_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_WARNING = (
    "A trial runs the start of the program several times, with {python}. The files that it writes "
    "go to a scratch folder, and experiment trackers are offline. Other effects, such as on a "
    "database, are the program's own."
)


def _parser() -> Parser:
    parser = Parser(
        "trial",
        "Run the start of training without and with each fix, or at a git revision and as it is "
        "now, and compare. Everything after SCRIPT or `-m MODULE` goes to the program.",
    )
    parser.usage = "%(prog)s [FLAG...] (SCRIPT | NOTEBOOK | -m MODULE) [ARG...]"
    add = parser.add_argument
    add(
        "--python",
        metavar="EXE",
        help="the program's interpreter (default: the active or the project's environment)",
    )
    add("--apply", action="store_true", help="write the fixes that are kept")
    add("--against", metavar="REV", help="try the working tree against a git revision, not fixes")
    add(
        "--steps",
        type=_steps,
        metavar="N",
        help=f"stop after N updates, or model calls where nothing trains (default: "
        f"{_DEFAULT_STEPS}, and more if a fix's lines have not run by then)",
    )
    add(
        "--max-seconds",
        type=seconds,
        default=_DEFAULT_SECONDS,
        metavar="N",
        help="give up on a run after N seconds (default: %(default)s)",
    )
    add("--json", type=Path, metavar="FILE", help="also write the report as JSON")
    return parser


def main(argv: list[str]) -> int:
    own, rest = split(argv, _FLAGS_WITH_A_VALUE)
    options = _parser().parse(own)
    program = program_of(rest)
    if options.apply and options.against is not None:
        raise UsageError("--apply writes fixes, and --against tries none: give one of them")
    if options.json:
        check_writable(options.json, program)
    python = choose_interpreter(options.python, program.script)
    with _progress(_WARNING.format(python=python.description)) as show:
        runner = Runner(python.path, program, options.max_seconds, show)
        if python.complaint:
            raise UsageError(python.complaint)
        return (_fixes if options.against is None else _revision)(runner, options, show)


def _revision(runner: Runner, options: argparse.Namespace, show: Callable[[str], None]) -> int:
    contents = files_at(options.against, runner.files[0])
    trial = try_against(runner, contents, options.steps or _DEFAULT_STEPS)
    show("")
    _print(report.revision_lines(trial))
    if options.json:
        options.json.write_text(json_text(report.revision_json(trial, options.against)), "utf-8")
    return _STATUS[trial.judgement.verdict]


def _fixes(runner: Runner, options: argparse.Namespace, show: Callable[[str], None]) -> int:
    trial = try_fixes(runner, options.steps or _DEFAULT_STEPS, may_extend=options.steps is None)
    show("")
    _print(report.fix_lines(trial))
    _print_patch(trial.files)
    is_applied = False
    try:
        if options.apply and trial.files:
            _apply(trial.files)
            is_applied = True
    finally:
        if options.json:
            text = b"".join(map(patch, trial.files)).decode(errors="replace")
            options.json.write_text(json_text(report.fix_json(trial, text, is_applied)), "utf-8")
    findings = counted(sum(file.fixes for file in trial.files), "finding")
    if is_applied:
        tell(f"Fixed {findings} in {counted(len(trial.files), 'file')}.")
    elif trial.files:
        tell(f"`--apply` would fix {findings}.")
    elif not trial.results:
        tell("No finding about speed or memory, so no fix to try. `--against REV` tries an edit.")
    return _STATUS[INCONCLUSIVE] if trial.flaw else 0


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def _print_patch(files: list[FixedFile]) -> None:
    print(end="\n" if files else "", flush=True)
    print_patches(files)


def _apply(files: list[FixedFile]) -> None:
    """All or none: the fixes were tried together."""
    with _on_ending(signal.SIG_IGN):
        for index, file in enumerate(files):
            try:
                file.save()
            except FixRefused as refusal:
                for saved in files[:index]:
                    saved._replace(before=saved.after, after=saved.before).save()
                raise UsageError(f"nothing was fixed: {relative(file.path)}: {refusal}") from None


@contextlib.contextmanager
def _on_ending(handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    heeded = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, before in previous.items():
            signal.signal(number, before)


@contextlib.contextmanager
def _progress(warning: str) -> Iterator[Callable[[str], None]]:
    """The warning before the first run, and then on a terminal one line that is written over."""
    width, is_warned = 0, False

    def show(text: str) -> None:
        nonlocal width, is_warned
        if text and not is_warned:
            is_warned = True
            tell(warning)
        if sys.stderr.isatty() and (text or width):
            print(f"\r{text:{width}}\r", end="", file=sys.stderr, flush=True)
            width = len(text)

    try:
        with _on_ending(signal.default_int_handler):  # so that the program is stopped too
            yield show
    finally:
        show("")


def _steps(text: str) -> int:
    if text.isascii() and text.isdigit() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(f"`{text}` is not a positive whole number")
