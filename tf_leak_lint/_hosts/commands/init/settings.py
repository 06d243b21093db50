"""The project's settings, and the baseline of the findings that it has today."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from tf_leak_lint._checking.baseline import Baseline, baseline_text
from tf_leak_lint._checking.batch import reports
from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis, Report
from tf_leak_lint._errors import UsageError
from tf_leak_lint._hosts.commands.init.changes import Changes
from tf_leak_lint._hosts.terminal import Progress
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.model import Overrides
from tf_leak_lint._settings.resolver import SettingsResolver
from tf_leak_lint._settings.toml import parse_toml

_TABLE = "tf-leak-lint"
_BASELINE = "tf-leak-lint-baseline.json"
_DISTRIBUTIONS = ("tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-macos")
_MOST_VERSIONS_TOLD = 6


def add(changes: Changes, root: Path) -> list[str]:
    """Writes the settings and the baseline. Returns what to tell the user.

    A baseline that exists is kept, or a second run would hide new findings.
    """
    file = root / "pyproject.toml"
    is_new = not file.exists()
    is_set = _set_default(changes, file, "baseline", _BASELINE)
    resolver = SettingsResolver()
    baseline = resolver.for_path(file).baseline
    assert baseline is not None
    paths = Linter(Sources(), resolver).files_under(root, _cannot_list)
    in_force = [resolver.for_path(path) for path in paths or [file]]
    origins = dict.fromkeys(origin for settings in in_force for origin in settings.origins)
    news = [f"{origin[0].upper()}{origin[1:]}." for origin in origins][:_MOST_VERSIONS_TOLD]
    version, *others = {settings.options.tensorflow for settings in in_force}
    if version is None and not others:
        news.append(_how_to_name_the_version())
    elif is_set and version and not others and all(s.is_version_installed for s in in_force):
        # CI and other checkouts may have no such environment, and must give the same findings.
        _set_default(changes, file, "tensorflow", version)
    news.append(_keep(paths, baseline) if baseline.exists() else _record(changes, paths, baseline))
    if is_set:
        news.append(f"Wrote the settings to {relative(file)}.")
    if is_new and (root / "setup.py").exists():
        news.append(
            "With a pyproject.toml, pip runs setup.py in isolation. If that imports more than "
            "setuptools, list those packages under [build-system]."
        )
    return news


def _how_to_name_the_version() -> str:
    """The one beside this tool is only suggested: that environment may be another project's."""
    for name in _DISTRIBUTIONS:
        with contextlib.suppress(metadata.PackageNotFoundError):
            version = ".".join(metadata.version(name).split(".")[:2])
            return (
                f"TensorFlow {version} is installed beside tf-leak-lint. If the project runs on "
                f'it, add tensorflow = "{version}" to the settings.'
            )
    return 'If you know it, add it to the settings, as in tensorflow = "2.21".'


def _keep(paths: list[Path], baseline: Path) -> str:
    Baseline(baseline)  # a broken one is refused
    news = f"Kept the baseline {relative(baseline)}."
    if lacking := sum(1 for _ in _findings(paths, Overrides())):
        news += f" It lacks {counted(lacking, 'finding')}, which `check` reports"
        news += f" until they are fixed or recorded with --write-baseline {relative(baseline)}."
    return news


def _record(changes: Changes, paths: list[Path], baseline: Path) -> str:
    own_settings = SettingsResolver()
    findings = [
        finding
        for finding in _findings(paths, Overrides(no_baseline=True))
        if own_settings.for_path(finding.span.path).baseline in (None, baseline)
    ]
    # A sub-project with settings of its own inherits none.
    files = {own_settings.for_path(finding.span.path).file for finding in findings}
    for file in sorted(filter(None, files)):
        _set_default(changes, file, "baseline", relative(baseline, file.parent))
    changes.edit(baseline, lambda _: baseline_text(findings, baseline))
    news = f"Recorded {counted(len(findings), 'finding')} in {relative(baseline)}"
    if not findings:
        return f"{news}."
    return f"{news}. Only new ones fail; `tf-leak-lint check --no-baseline` shows these."


def _findings(paths: list[Path], overrides: Overrides) -> Iterator[Diagnosis]:
    linter = Linter(Sources(), SettingsResolver(overrides))
    with (
        contextlib.closing(Progress(len(paths))) as progress,
        contextlib.closing(reports(linter, paths, jobs=None)) as results,
    ):
        for path, result in results:
            progress.advance()
            if not isinstance(result, Report):
                raise UsageError(f"{relative(path)}: {result.reason}; nothing was changed")
            yield from linter.triage(path, result).shown


def _cannot_list(folder: Path, error: OSError) -> None:
    reason = f"the folder cannot be listed: {error.strerror}"
    raise UsageError(f"{relative(folder)}: {reason}; nothing was changed")


def _set_default(changes: Changes, file: Path, key: str, value: str) -> bool:
    """Adds a setting unless the file has it. Returns whether it was added."""

    def with_setting(text: str) -> str:
        try:
            expected = parse_toml(text)
        except ValueError as error:
            raise ValueError(f"not valid TOML: {error}") from None
        tools = expected.setdefault("tool", {})
        table = tools.setdefault(_TABLE, {}) if isinstance(tools, dict) else None
        if not isinstance(table, dict):
            raise ValueError(f"`tool.{_TABLE}` is not a table")
        if key in table:
            return text
        table[key] = value
        for edit in (_appended, _under_header, _inserted):
            with contextlib.suppress(ValueError, TOMLKitError):
                if parse_toml(edited := edit(text, key, value)) == expected:
                    return edited
        raise ValueError(f"its layout leaves no place to add `{key}` to `[tool.{_TABLE}]`")

    return changes.edit(file, with_setting)


def _appended(text: str, key: str, value: str) -> str:
    """Adds a new table at the end, where it separates no comment from its subject."""
    while text and not text.endswith("\n\n"):
        text += "\n"
    return text + tomlkit.dumps({"tool": {_TABLE: {key: value}}})


def _under_header(text: str, key: str, value: str) -> str:
    """Adds the first key of the table. tomlkit would put it after the next table's comment."""
    header = re.compile(rf"^[ \t]*\[tool\.{_TABLE}\].*\n", re.MULTILINE)
    return header.sub(lambda line: line[0] + tomlkit.dumps({key: value}), text, count=1)


def _inserted(text: str, key: str, value: str) -> str:
    """Adds the key to a table that is written in any other way, such as inline."""
    document = tomlkit.parse(text)
    document.setdefault("tool", {}).setdefault(_TABLE, tomlkit.inline_table())[key] = value
    return tomlkit.dumps(document)
