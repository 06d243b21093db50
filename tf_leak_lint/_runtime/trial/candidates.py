"""The fixes that a trial may try, and the files that any choice of them gives."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.linter import Linter
from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.applying.fixed_files import FixRefused, compatible, fixed_file
from tf_leak_lint._fixes.applying.offers import HeldBack, Writer
from tf_leak_lint._fixes.applying.other_callers import OtherCallers
from tf_leak_lint._fixes.edits import Fix
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._runtime.trial.statements import (
    Changes,
    SourceStatement,
    changes_between,
    holds,
    statements_of,
)
from tf_leak_lint._settings.model import Overrides
from tf_leak_lint._settings.resolver import SettingsResolver

_FILE_RULES = "TFL0"
_MAIN_GUARD = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)


class Candidate(NamedTuple):
    finding: Diagnosis
    fix: Fix
    cause: SourceStatement
    changes: Changes  # that it makes alone


class RuledOut(NamedTuple):
    finding: Diagnosis
    reason: str


def _is_about_cost(finding: Diagnosis) -> bool:
    is_correcting = finding.consequence == "wrong" or (finding.fix and finding.fix.changes_results)
    return not is_correcting and not finding.code.startswith(_FILE_RULES)


def obstacle_of(finding: Diagnosis) -> str | None:
    """What rules its fix out, however a trial went: a short run cannot see step 10,000."""
    if finding.fix is None:
        return "it has no fix; `check` says what to write"
    return next((each.text for each in finding.fix.obstacles if each.is_known), None)


class Draft:
    """The program's files, with the fixes that have been kept so far."""

    def __init__(self, files: Sequence[Path], contents: Mapping[Path, bytes]) -> None:
        self._files, self.contents = files, contents
        self._sources = Sources(contents)
        self._linter = Linter(self._sources, SettingsResolver(Overrides()))
        self._others, self._writer = OtherCallers(self._linter), Writer(self._sources)

    def findings(self) -> list[Diagnosis]:
        """About speed and memory. Those of the script come first: they rest on its own paths."""
        by_cause: dict[object, Diagnosis] = {}
        for path in self._files:
            report = self._linter.report(path)
            own = tuple(each._replace(reported_in=()) for each in report.diagnoses)
            for finding in self._linter.findings(path, report._replace(diagnoses=own)):
                if _is_about_cost(finding):
                    by_cause.setdefault(finding.cause, finding)
        return list(by_cause.values())

    def candidate(self, finding: Diagnosis) -> Candidate | RuledOut:
        if (obstacle := obstacle_of(finding)) or finding.fix is None:
            return RuledOut(finding, obstacle or "")
        modules = [path for path in self._files[1:] if not self._is_script(path)]
        if other := self._others.disputing(finding, cleared={self._files[0], *modules}):
            return RuledOut(finding, f"{relative(other)} may run this code in another way")
        try:
            fix = self._writer.fix(finding.fix)
            changes = self.changes(self._contents_with([fix]))
        except (HeldBack, FixRefused) as refusal:
            return RuledOut(finding, str(refusal))
        around = self._statements(finding.cause.path)
        cause = [each for each in around if holds(each.span, *finding.cause[:3])][-1]
        return Candidate(finding, fix, cause, changes)

    def with_fixes(self, candidates: Sequence[Candidate]) -> dict[Path, bytes]:
        """The files that they change. They must be `together`."""
        return self._contents_with([each.fix for each in candidates])

    def changes(self, contents: Mapping[Path, bytes]) -> Changes:
        changes = Changes([], [])
        for path, content in contents.items():
            old, new = changes_between(self._statements(path), statements_of(path, content))
            changes.old.extend(old)
            changes.new.extend(new)
        return changes

    def content(self, path: Path) -> bytes:
        content = self._sources.content(path)
        return content.encode() if isinstance(content, str) else content

    def _contents_with(self, fixes: Sequence[Fix]) -> dict[Path, bytes]:
        by_file: dict[Path, list[Fix]] = defaultdict(list)
        for fix in fixes:
            by_file[fix.edits[0].span.path].append(fix)
        return {path: fixed_file(self._sources, path, each).after for path, each in by_file.items()}

    def _statements(self, path: Path) -> list[SourceStatement]:
        return statements_of(path, self.content(path))

    def _is_script(self, path: Path) -> bool:
        return any(_MAIN_GUARD in each.meaning for each in self._statements(path))


def together(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those whose edits do not overlap. The others wait for the next round."""
    chosen = compatible(each.fix for each in candidates)
    return [each for each in candidates if any(each.fix is fix for fix in chosen)]
