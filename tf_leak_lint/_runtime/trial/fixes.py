"""Try a program's fixes, and keep those that train the same and gain time or memory."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._fixes.applying.fixed_files import FixedFile
from tf_leak_lint._output.wording import counted
from tf_leak_lint._runtime.trial.candidates import Candidate, Draft, RuledOut, together
from tf_leak_lint._runtime.trial.costs import Costs, costs_of, step_seconds
from tf_leak_lint._runtime.trial.judging import SAME, Judgement, Original, never_ran, not_tried
from tf_leak_lint._runtime.trial.recording import Recording
from tf_leak_lint._runtime.trial.runner import Runner, Version
from tf_leak_lint._runtime.trial.statements import SourceStatement, markers_of
from tf_leak_lint._source.document import read_document
from tf_leak_lint._source.span import Span

KEPT, REJECTED, NOT_TRIED = "kept", "rejected", "not tried"
_PASSES_TO_TIME = 6
_MOST_ROUNDS = 8


class FixResult(NamedTuple):
    finding: Diagnosis
    outcome: str
    judgement: Judgement | None = None
    costs: Costs | None = None
    objection: str | None = None  # why it is not kept, if the judgement does not say
    is_timed_alone: bool = False  # the costs have the time of its own lines


class FixTrial(NamedTuple):
    results: list[FixResult]
    files: list[FixedFile]
    costs: Costs | None  # of the kept fixes together
    flaw: Judgement | None  # why the original could not be judged by


def try_fixes(runner: Runner, steps: int, may_extend: bool) -> FixTrial:
    """In rounds, since one fix may overlap another, or uncover one."""
    first = draft = Draft(runner.files, {})
    results: dict[object, FixResult] = {}
    runs: list[Recording] = []
    flaw = None
    for _ in range(_MOST_ROUNDS):
        waiting = {}
        for key, finding in _identified(draft.findings(), results):
            chosen = draft.candidate(finding)
            if isinstance(chosen, RuledOut):
                result = FixResult(finding, NOT_TRIED, objection=chosen.reason)
                results[key] = _placed(result, draft, first)
            else:
                waiting[key] = chosen
        if not waiting:
            break
        trial = _Round(runner, draft, together(list(waiting.values())), steps, may_extend)
        for key, candidate in waiting.items():
            if tried := trial.results.get(id(candidate)):
                results[key] = _placed(tried, draft, first)
        if flaw := trial.original.flaw:
            break
        if trial.kept:
            runs += [trial.original.recording, trial.best]
            draft = Draft(runner.files, {**draft.contents, **draft.with_fixes(trial.kept)})
    kept = Counter(each.finding.cause.path for each in results.values() if each.outcome == KEPT)
    files = [
        FixedFile(path, first.content(path), after, kept[path])
        for path, after in sorted(draft.contents.items())
    ]
    ordered = sorted(results.values(), key=lambda each: _order(each.finding.cause))
    return FixTrial(ordered, files, costs_of(runs[0], runs[-1]) if runs else None, flaw)


def _order(span: Span) -> tuple[Path, int, int]:
    return span.path, span.cell or 0, span.line


def _identified(
    findings: Sequence[Diagnosis], results: dict[object, FixResult]
) -> list[tuple[object, Diagnosis]]:
    """Those that have no result yet, each with a key that holds while the lines around it move."""
    gone = {key for key, result in results.items() if result.outcome == KEPT}
    taken: set[object] = set()
    fresh: list[tuple[object, Diagnosis]] = []
    for finding in findings:
        statement = finding.cause_statement
        name = finding.cause.path, finding.code, statement.scope, statement.text
        keys = ((*name, ordinal) for ordinal in range(len(findings) + len(gone)))
        key = next(each for each in keys if each not in gone and each not in taken)
        taken.add(key)
        if key not in results:
            fresh.append((key, finding))
    return fresh


def _placed(result: FixResult, draft: Draft, first: Draft) -> FixResult:
    """With the line that its cause has in the user's file."""
    cause = result.finding.cause
    if cause.path not in draft.contents:
        return result
    now, then = (
        [line.strip() for line in cell.text.split("\n")]
        for each in (draft, first)
        for cell in read_document(cause.path, each.content(cause.path)).cells
        if cell.number == cause.cell
    )
    for kind, start, end, old_start, _ in difflib.SequenceMatcher(None, now, then).get_opcodes():
        if start < cause.line <= end:
            line = old_start + (cause.line - start if kind == "equal" else 1)
            cause = cause._replace(line=line, end_line=line)
            break
    return result._replace(finding=result.finding._replace(cause=cause))


class _Attempt(NamedTuple):
    run: Recording
    judgement: Judgement
    changed: list[SourceStatement]  # as the fixes have written them


class _Round:
    """Tries all the candidates in one run, and halves a group that does not pass."""

    def __init__(
        self,
        runner: Runner,
        draft: Draft,
        candidates: list[Candidate],
        steps: int,
        may_extend: bool,
    ) -> None:
        self._runner, self._draft, self._candidates = runner, draft, candidates
        self._attempts: dict[tuple[int, ...], _Attempt] = {}
        self.results: dict[int, FixResult] = {}  # by the candidate's `id`
        self.kept: list[Candidate] = []
        changed = markers_of(old for each in candidates for old in each.changes.old)
        causes = markers_of(each.cause for each in candidates)
        awaited = dict.fromkeys(changed, 1) | dict.fromkeys(causes, _PASSES_TO_TIME)
        version = Version(draft.contents, list(awaited), awaited if may_extend else {})
        self.original = Original(runner, version, steps)
        self.best = self.original.recording  # the run with all that is kept
        reached = []
        for candidate in candidates:
            if doubt := self.original.flaw or self._unreached(candidate, None):
                self.results[id(candidate)] = FixResult(candidate.finding, NOT_TRIED, doubt)
            else:
                reached.append(candidate)
        # The costliest first: each that is kept makes the later runs shorter.
        reached.sort(key=lambda each: -step_seconds(self.best, self._old_lines(each)))
        self._try(reached)

    def _unreached(self, candidate: Candidate, judgement: Judgement | None) -> Judgement | None:
        run = self.original.recording
        missed = never_ran([candidate.cause, *candidate.changes.old], run, judgement)
        spans = [each.span for each in missed if each is candidate.cause or not each.only_reports]
        unit = "update" if run.end.updates else "model call"
        steps = judgement.steps if judgement else run.steps - (not run.is_finished)
        return not_tried(spans, counted(steps, unit)) if spans else None

    def _old_lines(self, candidate: Candidate) -> list[Span]:
        return [each.span for each in (candidate.cause, *candidate.changes.old)]

    def _run(self, group: list[Candidate]) -> _Attempt:
        """With what is kept so far. Halving comes back to choices that have been run."""
        chosen = [each for each in self._candidates if each in self.kept or each in group]
        key = tuple(map(id, chosen))
        if key not in self._attempts:
            contents = self._draft.with_fixes(chosen)
            changed = self._draft.changes(contents).new
            version = Version({**self._draft.contents, **contents}, markers_of(changed))
            label = f"with {len(chosen)} of {len(self._candidates)} fixes"
            run = self._runner.run(label, version, self.original.steps)
            self._attempts[key] = _Attempt(run, self.original.judge(run, is_fix=True), changed)
        return self._attempts[key]

    def _try(self, group: list[Candidate]) -> None:
        if not group:
            return
        attempt = self._run(group)
        results = [self._weigh(each, attempt, is_alone=len(group) == 1) for each in group]
        passed = [
            each for each, result in zip(group, results, strict=True) if result.outcome == KEPT
        ]
        if len(group) == 1 or passed == group:
            self.results.update(zip(map(id, group), results, strict=True))
            if passed:
                self.kept += passed
                self.best = attempt.run
            return
        first = passed or group[: len(group) // 2]
        self._try(first)
        self._try([each for each in group if each not in first])

    def _weigh(self, candidate: Candidate, attempt: _Attempt, is_alone: bool) -> FixResult:
        """Its own lines are timed where they can be, so that no fix rides on another's gain."""
        run, judgement, changed = attempt
        if judgement.verdict != SAME:
            return FixResult(candidate.finding, REJECTED, judgement)
        meanings = {each.meaning for each in candidate.changes.new}
        written = [each for each in changed if each.meaning in meanings]
        others = {new.meaning for each in self._candidates for new in each.changes.new} - meanings
        missed = never_ran([each for each in changed if each.meaning not in others], run, judgement)
        if doubt := self._unreached(candidate, judgement):
            return FixResult(candidate.finding, NOT_TRIED, doubt)
        if count := sum(not each.only_reports for each in missed):
            doubt = not_tried([], counted(judgement.steps, judgement.unit), count)
            return FixResult(candidate.finding, NOT_TRIED, doubt)
        lines = self._old_lines(candidate), [each.span for each in written]
        own, whole = costs_of(self.original.recording, run, lines), costs_of(self.best, run)
        gains = own.gains_time or (is_alone and (whole.gains_time or whole.gains_memory))
        objection = whole.harm or (None if gains else "it gains nothing that could be measured")
        outcome = REJECTED if objection else KEPT
        costs = own if own.gains_time and not objection else whole
        return FixResult(candidate.finding, outcome, judgement, costs, objection, costs is own)
