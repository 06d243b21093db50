"""Stored reports, each valid while everything that its evaluation read is unchanged.

What an imported top level read is a record of its own, which the reports only name. So the cache
grows with the number of files, even where each of them imports all the others.
"""

from __future__ import annotations

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tf_leak_lint._checking.cache.answers import Answers, Question
from tf_leak_lint._checking.cache.report_codec import from_data, to_data
from tf_leak_lint._checking.report import Report
from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.sources import CHANGED_MEANWHILE, Sources, digest
from tf_leak_lint._settings.options import Options
from tf_leak_lint._source.deep_stack import on_deep_stack
from tf_leak_lint._source.reads import CODE, OF_CONTENT, TEXT, Reads

_MALFORMED = (ValueError, TypeError, LookupError, RecursionError)


class _Content(NamedTuple):
    """What was read of one file. While its bytes or its code are the same, so are the answers."""

    name: str
    questions: list[Question]
    answers: str
    state: str
    code: str


class _Record(NamedTuple):
    contents: list[_Content]
    imports: list[tuple[str, list[Question], str]]  # a file, the questions and their answers
    top_levels: list[tuple[str, str]]  # a file, and the version of its record
    result: Any  # a report as data, or the version of a top level's record


class Reports:
    def __init__(
        self, folder: CacheFolder, sources: Sources, answers: Answers, options: Options
    ) -> None:
        self._folder = folder
        self._sources = sources
        self._answers = answers
        self._key = digest(repr(options))
        # Files with other settings may import the same module, and must not displace its record.
        self._top_level_kind = f"top{self._key[:8]}"
        self._top_levels: dict[str, _Record | None] = {}
        self._settled: set[tuple[str, str]] = set()  # they hold, and so do all that they name
        self._stored: dict[Reads, tuple[str, str]] = {}

    def get(self, path: Path) -> Report | None:
        try:
            record = self._read(path, "report")
            if record is not None and self._top_levels_hold(record):
                report = from_data(record.result)
                return report if isinstance(report, Report) else None
        except _MALFORMED:
            pass
        return None

    def put(self, path: Path, report: Report, reads: Reads) -> None:
        """Stores a report with the reads that it depends on. Call it on a deep stack."""
        self._write(path, "report", self._record(reads)._replace(result=to_data(report)))

    def _read(self, path: Path, kind: str) -> _Record | None:
        """Loads a record, or returns None if one of its own reads now gives another result."""
        data = self._folder.read(path, kind, self._key)
        if data is None:
            return None
        record, answers = _Record(*json.loads(data)), self._answers
        contents = [_Content(*content) for content in record.contents]
        edited = [content for content in contents if content.state != answers.state(content.name)]
        recoded = [one for one in edited if _is_of_text(one) or one.code != answers.code(one.name)]
        if not all(map(self._content_holds, recoded)) or not all(
            answers.of_imports(name, questions) == before
            for name, questions, before in record.imports
        ):
            return None
        if recoded:  # so that the next run need not look inside those files again
            contents = [self._content(one.name, one.questions, one.answers) for one in contents]
            self._write(path, kind, record._replace(contents=contents))
        return record

    def _content_holds(self, content: _Content) -> bool:
        ask = partial(self._answers.of_content, content.name, content.questions)
        is_of_whole = content.questions[0][0] in (TEXT, CODE)
        return content.answers == (ask() if is_of_whole else on_deep_stack(ask))

    def _top_levels_hold(self, record: _Record) -> bool:
        seen: set[tuple[str, str]] = set()
        pending = list(record.top_levels)
        while pending:
            name, version = pending.pop()
            if (name, version) in seen or (name, version) in self._settled:
                continue
            seen.add((name, version))
            if name not in self._top_levels:
                self._top_levels[name] = self._read(self._answers.path(name), self._top_level_kind)
            top_level = self._top_levels[name]
            if top_level is None or top_level.result != version:
                return False
            pending += top_level.top_levels
        self._settled |= seen
        return True

    def _record(self, reads: Reads) -> _Record:
        of_content: dict[str, list[Question]] = defaultdict(list)
        of_imports: dict[str, list[Question]] = defaultdict(list)
        for name, *question in sorted(reads.own):
            (of_content if question[0] in OF_CONTENT else of_imports)[name].append(question)
        answers = self._answers
        contents = [
            self._content(name, needed, answers.of_content(name, needed))
            for name, questions in of_content.items()
            for needed in [_without_covered(questions)]
        ]
        imports = [(name, q, answers.of_imports(name, q)) for name, q in of_imports.items()]
        top_levels = [self._store_top_level(top_level) for top_level in reads.top_levels]
        return _Record(contents, imports, sorted(top_levels), None)

    def _content(self, name: str, questions: list[Question], answers: str) -> _Content:
        code = self._answers.code(name)  # before the state, which then covers this reading too
        return _Content(
            name, questions, answers, self._sources.state(self._answers.path(name)), code
        )

    def _store_top_level(self, reads: Reads) -> tuple[str, str]:
        """Stores what a module's top level read. Returns its file and a digest of those reads."""
        if reads not in self._stored:
            name, record = str(reads.module), self._record(reads)
            answered = [content[:3] for content in record.contents]
            version = digest(repr((answered, record.imports, record.top_levels)))
            self._stored[reads] = name, version
            if (name, version) not in self._settled:
                record = record._replace(result=version)
                self._write(self._answers.path(name), self._top_level_kind, record)
        return self._stored[reads]

    def _write(self, path: Path, kind: str, record: _Record) -> None:
        if all(content.state != CHANGED_MEANWHILE for content in record.contents):
            data = json.dumps(record, separators=(",", ":")).encode()
            self._folder.write(path, kind, data, self._key)


def _is_of_text(content: _Content) -> bool:
    return content.questions[0][0] == TEXT


def _without_covered(questions: list[Question]) -> list[Question]:
    return next(([[whole]] for whole in (TEXT, CODE) if [whole] in questions), questions)
