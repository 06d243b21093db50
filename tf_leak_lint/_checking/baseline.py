"""Baselines: the findings that a team knows of, named so that edits do not rename them."""

from __future__ import annotations

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tf_leak_lint._checking.report import Diagnosis
from tf_leak_lint._errors import UsageError
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.sources import digest
from tf_leak_lint._source.comments import without_comments
from tf_leak_lint._source.decoding import Unreadable, decode_utf8

_VERSION = 1
# Formatters change white space, quotes, parentheses, commas and the spelling of numbers.
_SIGNIFICANT = re.compile(
    r"""[uUrR](?=['"])|((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)(?![\w.])|(\w+|[^\s'"(),;\\])"""
)


class KnownFinding(NamedTuple):
    path: str
    code: str
    scope: str
    statement: str

    @classmethod
    def of(cls, diagnosis: Diagnosis, path: str) -> KnownFinding:
        statement = " ".join(without_comments(diagnosis.statement.text).split())
        return cls(path, diagnosis.code, diagnosis.statement.scope, statement)

    def identity(self) -> KnownFinding:
        tokens = _SIGNIFICANT.findall(self.statement)
        words = [repr(float(number)) if number else word for number, word in tokens]
        return self._replace(statement="".join(words))


class Baseline:
    """A baseline file. Its paths are relative to its own folder, so it works from anywhere."""

    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        self._entries: defaultdict[str, list[KnownFinding]] = defaultdict(list)
        for entry in _read(file):
            self._entries[os.path.normcase(entry.path)].append(entry._replace(path=""))

    def partition(
        self, path: Path, findings: list[Diagnosis]
    ) -> tuple[list[Diagnosis], list[Diagnosis]]:
        """One file's known findings, and its new ones. An entry excuses one: a copy is new."""
        excuses: Counter[KnownFinding] = Counter()
        for name in _names(path, self._folder) if findings else ():
            excuses |= Counter(map(KnownFinding.identity, self._entries[os.path.normcase(name)]))
        known: list[Diagnosis] = []
        new: list[Diagnosis] = []
        for finding in findings:
            identity = KnownFinding.of(finding, path="").identity()
            (known if excuses[identity] > 0 else new).append(finding)
            excuses[identity] -= 1
        return known, new


def baseline_text(findings: Iterable[Diagnosis], file: Path) -> str:
    """One sorted line a finding, with no line numbers, so that a diff shows only real changes."""
    entries = sorted(
        KnownFinding.of(found, _names(found.span.path, file.parent)[0]) for found in findings
    )
    rows = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in entries)
    return f'{{\n  "version": {_VERSION},\n  "findings": [{rows}\n  ]\n}}\n'


def fingerprints(findings: Iterable[Diagnosis]) -> Iterator[str]:
    """A name for each finding that is unique in the report and as stable as a baseline's entry."""
    seen: Counter[KnownFinding] = Counter()
    for finding in findings:
        identity = KnownFinding.of(finding, relative(finding.span.path)).identity()
        seen[identity] += 1
        yield digest(json.dumps([identity, seen[identity]]))


def _names(path: Path, folder: Path) -> list[str]:
    """The relative paths from `folder` to `path`, shortest first. Links can give several."""
    real_folder = Path(os.path.realpath(folder))
    real_path = Path(os.path.realpath(path.parent), path.name)
    ways = [relative(path, folder), relative(path, real_folder), relative(real_path, real_folder)]
    return sorted(dict.fromkeys(ways), key=lambda way: (os.path.isabs(way), way.count("../")))


def _read(file: Path) -> list[KnownFinding]:
    try:
        return _entries(json.loads(decode_utf8(file.read_bytes())))
    except FileNotFoundError:
        reason = "there is no such file; make it with --write-baseline"
    except OSError as error:
        reason = str(error.strerror)
    except (Unreadable, UsageError) as error:
        reason = str(error)
    except (ValueError, RecursionError) as error:
        has_conflict = re.search(r"(?m)^<{7} ", getattr(error, "doc", ""))
        reason = "it holds merge conflict markers" if has_conflict else f"not valid JSON: {error}"
    raise UsageError(f"baseline {relative(file)}: {reason}")


def _entries(document: Any) -> list[KnownFinding]:
    if not isinstance(document, dict) or not isinstance(document.get("findings"), list):
        raise UsageError("it has no list of `findings`")
    if document.get("version") != _VERSION:
        found = json.dumps(document.get("version"))
        raise UsageError(f"its `version` is {found}, and this tf-leak-lint reads {_VERSION}")
    entries = []
    for number, row in enumerate(document["findings"], 1):
        for field in KnownFinding._fields:
            if not isinstance(row, dict) or not isinstance(row.get(field), str):
                raise UsageError(f"entry {number} has no `{field}` string")
        entries.append(KnownFinding(*(row[field] for field in KnownFinding._fields)))
    return entries
