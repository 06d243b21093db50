"""`trial --against`: compare the working tree with a git revision."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._errors import UsageError
from tf_leak_lint._output.wording import counted
from tf_leak_lint._project.git import ask_git
from tf_leak_lint._project.paths import relative, repository_root
from tf_leak_lint._runtime.trial.costs import Costs, costs_of
from tf_leak_lint._runtime.trial.judging import (
    INCONCLUSIVE,
    SAME,
    Judgement,
    Original,
    never_ran,
    not_tried,
    places,
)
from tf_leak_lint._runtime.trial.recording import Recording
from tf_leak_lint._runtime.trial.runner import Contents, Runner, Version
from tf_leak_lint._runtime.trial.statements import (
    Changes,
    changes_between,
    markers_of,
    statements_of,
)

_SUBMODULE, _LINK = b":160000", b":120000"
_LFS_POINTER = b"version https://git-lfs"


class RevisionTrial(NamedTuple):
    judgement: Judgement
    costs: Costs | None


def files_at(revision: str, script: Path) -> Contents:
    """The tracked files that were different then. Untracked ones, such as data, stay."""
    root = repository_root(script.parent)
    if root is None:
        raise UsageError(f"--against needs a git repository, and {relative(script)} is in none")
    name = f"{revision}^{{commit}}"
    found = ask_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
    if not found:
        raise UsageError(f"git knows no revision `{revision}` in {root}")
    commit = found.decode().strip()
    if ask_git(root, "cat-file", "-t", f"{commit}:{relative(script, root)}") != b"blob\n":
        raise UsageError(f"{relative(script)} is not in {revision}")
    # Unlike `git diff`, this never refreshes the index.
    listing = ask_git(
        root, "diff-index", "-z", "--no-renames", "--ignore-submodules=untracked", commit, "--"
    )
    if listing is None:
        raise UsageError(f"git cannot compare {root} with {revision}")
    fields = listing.split(b"\0")
    contents: dict[Path, bytes | None] = {}
    for entry, file in zip(fields[::2], fields[1::2], strict=False):
        mode, _, blob, _, status = entry.split()
        path = root / os.fsdecode(file)
        if mode in (_SUBMODULE, _LINK):
            if status != b"M" or _has_moved(path, mode, blob, root):
                raise UsageError(f"cannot go back to {revision}: {relative(path)} is no plain file")
        elif status == b"A":
            contents[path] = None
        else:
            old = ask_git(root, "cat-file", "blob", blob.decode())
            if old is None:
                raise UsageError(f"git cannot read {relative(path)} at {revision}")
            current = _current(path)
            if old == current:
                continue
            if not old.startswith(_LFS_POINTER):
                contents[path] = old
            elif hashlib.sha256(current or b"").hexdigest().encode() not in old:
                raise UsageError(f"cannot go back to {revision}: {relative(path)} is in Git LFS")
    return contents


def _has_moved(path: Path, mode: bytes, blob: bytes, root: Path) -> bool:
    """`diff-index` also lists what was only touched."""
    if mode == _LINK and path.is_symlink():
        return ask_git(root, "cat-file", "blob", blob.decode()) != os.fsencode(os.readlink(path))
    return True


def _current(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _untracked(files: list[Path]) -> list[Path]:
    root = repository_root(files[0].parent) or files[0].parent
    tracked = (ask_git(root, "ls-files", "-z") or b"").split(b"\0")
    known = {root / os.fsdecode(name) for name in tracked}
    return [path for path in files if path.is_relative_to(root) and path not in known]


def try_against(runner: Runner, contents: Contents, steps: int) -> RevisionTrial:
    changes = Changes([], [])
    for path, content in contents.items():
        old, new = changes_between(
            *(statements_of(path, each) for each in (content, _current(path)))
        )
        changes.old.extend(old)
        changes.new.extend(new)
    unknown = [each for at in _untracked(runner.files) for each in statements_of(at, _current(at))]
    original = Original(runner, Version(contents, markers_of(changes.old + unknown)), steps)
    if original.flaw:
        return RevisionTrial(original.flaw, None)
    before = original.recording
    # A module that git does not know yet is new, unless the revision used it too.
    used = {marker.path for marker in before.ran}
    changes.new.extend(each for each in unknown if each.span.path not in used)
    after = runner.run("the working tree", Version({}, markers_of(changes.new)), steps)
    judgement = original.judge(after, is_fix=False)
    if judgement.verdict == SAME:
        judgement = _with_coverage(judgement, changes, before, after, runner)
    return RevisionTrial(judgement, None if after.has_failed else costs_of(before, after))


def _late_settings(judgement: Judgement, before: Recording, after: Recording) -> Judgement | None:
    """A line that sets an optimizer, a callback or a cache up has run long before it acts."""
    if judgement.is_whole:
        return None
    passes = [run.first_pass for run in (before, after)]
    has_second_pass = all(end and end.updates + 1 < judgement.steps for end in passes)
    for ours, theirs, whose in ((after, before, "working tree"), (before, after, "revision")):
        for text, kind in sorted(ours.settings.items()):
            if text not in theirs.settings and not (kind == "data" and has_second_pass):
                when = "on a second pass over the data" if kind == "data" else "later"
                reason = f"only the {whose} has {text}, which may act {when}"
                remedy = "past the first epoch" if kind == "data" else "to the end of training"
                return Judgement(INCONCLUSIVE, reason, f"raise --steps {remedy}")
    return None


def _with_coverage(
    judgement: Judgement, changes: Changes, before: Recording, after: Recording, runner: Runner
) -> Judgement:
    """`same` stands only if every change that could matter to this program was tried."""
    missed = never_ran(changes.new, after, judgement) + never_ran(changes.old, before, judgement)
    used = {*runner.files, *(marker.path for run in (before, after) for marker in run.ran)}
    has_run_any = len(missed) < sum(bool(each.marker) for side in changes for each in side)
    doubts = [
        each.span
        for each in missed
        if not each.only_reports and (each.span.path in used or not has_run_any)
    ]
    rest = (f"what did run gave the {judgement.reason}",)
    if doubts:
        doubt = not_tried(doubts, counted(judgement.steps, judgement.unit))
        return doubt._replace(notes=rest)
    if late := _late_settings(judgement, before, after):
        return late._replace(notes=rest)
    if runner.may_train and not before.end.updates and not before.is_finished:
        reason = f"training had not begun after {counted(judgement.steps, judgement.unit)}"
        return Judgement(INCONCLUSIVE, reason, "raise --steps, or shorten its warm-up", notes=rest)
    spans = tuple(each.span for each in missed)
    notes = (
        *judgement.notes,
        *([f"not tried, as they never ran: {places(spans)}"] if spans else []),
        *([f"it {judgement.printed}"] if judgement.printed else []),
    )
    return judgement._replace(not_tried=spans, notes=notes)
