"""What `check` prints and writes. Findings go to standard output, the rest to standard error."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from tf_leak_lint._checking.analysis_task import Failure
from tf_leak_lint._checking.linter import Triage
from tf_leak_lint._checking.places import place
from tf_leak_lint._checking.report import Note
from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.terminal import complain, tell, wants_colour
from tf_leak_lint._output.formats import FOR_PEOPLE, render
from tf_leak_lint._output.results import Results
from tf_leak_lint._output.text import statistics
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.paths import project_root, relative
from tf_leak_lint._project.writing import write_atomically
from tf_leak_lint._settings.model import Settings
from tf_leak_lint._settings.resolver import SettingsResolver

_GAPS_SHOWN = 3


def report(results: Results, flags: argparse.Namespace) -> None:
    # When a buffer is fixed, standard output carries its new content.
    stream = sys.stderr if flags.stdin and flags.fix else sys.stdout
    colour = flags.output_file is None and stream is sys.stdout and wants_colour()
    results = results._replace(colour=colour)
    text = statistics(results) if flags.statistics else render(flags.format, results)
    if flags.output_file is None:
        if flags.format not in FOR_PEOPLE and isinstance(stream, io.TextIOWrapper):
            # A CI runner reads UTF-8, whatever the locale says.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        stream.write(text)
        stream.flush()
    else:
        _write(flags.output_file, text)


def write_baseline(results: Results, flags: argparse.Namespace, *, is_complete: bool) -> None:
    from tf_leak_lint._checking.baseline import baseline_text

    file = flags.write_baseline
    if not is_complete:
        complain(f"{relative(file)} was not written, because some files were not checked")
        return
    _write(file, baseline_text(results.findings, file))
    tell(f"Recorded {counted(len(results.findings), 'finding')} in {relative(file)}.")
    settings = SettingsResolver().for_path(Path.cwd() / "pyproject.toml")
    if settings.baseline != file:
        home = settings.file or project_root(Path.cwd()) / "pyproject.toml"
        name = json.dumps(relative(file, home.parent), ensure_ascii=False)
        tell(f"They still count until you pass --baseline, or put this in {relative(home)}:")
        tell("    [tool.tf-leak-lint]")
        tell(f"    baseline = {name}")


def warn(sentences: Iterable[str]) -> None:
    for sentence in dict.fromkeys(sentences):
        tell(f"tf-leak-lint: warning: {sentence}")


def tell_origins(all_settings: Iterable[Settings]) -> None:
    for origin in dict.fromkeys(origin for settings in all_settings for origin in settings.origins):
        tell(f"note: {origin}")


def tell_notes(notes: Mapping[Path, tuple[Note, ...]]) -> None:
    for span, text in dict.fromkeys(note for path in sorted(notes) for note in notes[path]):
        tell(f"{place(span)}:{span.column}: note: {text}")


def tell_gaps(gaps: Mapping[Path, tuple[Note, ...]], *, verbose: bool) -> None:
    every = [gap for path in sorted(gaps) for gap in gaps[path]]
    if not every:
        return
    shown = every if verbose else every[:_GAPS_SHOWN]
    places = ", ".join(f"{place(span)} ({callee})" for span, callee in shown)
    more = f" and {len(every) - len(shown)} more, which -v lists" if shown != every else ""
    calls = counted(len(every), "call")
    tell(f"The analysis ran out of budget under {calls}, and may miss findings: {places}{more}.")


def tell_failures(failures: Mapping[Path, Failure], *, verbose: bool) -> None:
    for path, reason, details in sorted(failures.values()):
        complain(f"{relative(path)}: {reason}")
        for line in details.splitlines() if verbose else ():
            tell(line)


def tell_summary(
    triage: Triage, files_checked: int, about_fixes: list[str], flags: argparse.Namespace
) -> None:
    findings, known, hidden = triage
    noun = "new finding" if known or flags.baseline else "finding"
    summary = counted(len(findings), noun) if findings else f"No {noun}s"
    summary += f" in {counted(files_checked, 'file')}"
    summary += f" ({len(known)} in the baseline)." if known else "."
    if small := sum(finding.severity == "info" for finding in findings):
        summary += f" {small} may be small."
    summary += "".join(f" {sentence}" for sentence in about_fixes)
    if untried := sum(bool(finding.fix and finding.fix.needs_trial) for finding in findings):
        summary += f" `tf-leak-lint trial SCRIPT` can try a fix for {untried}."
    if hidden:
        summary += f" --confidence low shows {len(hidden)} more."
    tell(summary)


def _write(file: Path, text: str) -> None:
    data = text.encode("utf-8", "backslashreplace")
    try:
        if file.exists() and not file.is_file():  # such as /dev/stdout
            file.write_bytes(data)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(Path(os.path.realpath(file)), data)
    except OSError as error:
        raise UsageError(f"cannot write {relative(file)}: {error.strerror}") from None
