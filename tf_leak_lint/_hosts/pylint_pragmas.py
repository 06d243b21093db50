"""`# pylint: disable` in a file other than the one that pylint is checking."""

from __future__ import annotations

import tokenize
from collections.abc import Callable
from pathlib import Path

import astroid
from pylint.checkers import BaseChecker
from pylint.lint import PyLinter
from pylint.reporters import CollectingReporter
from pylint.utils import FileState, tokenize_module

from tf_leak_lint._project.sources import Sources
from tf_leak_lint._source.document import Unreadable


class Pragmas:
    """Reads other files' comments with a second pylint, so scopes and spellings are pylint's."""

    def __init__(self, checker: Callable[[PyLinter], BaseChecker]) -> None:
        self._checker = checker
        self._linters: dict[Path, PyLinter | None] = {}

    def disable(self, rule: str, path: Path, line: int, sources: Sources) -> bool:
        if path not in self._linters:
            self._linters[path] = self._read(path, sources)
        linter = self._linters[path]
        return linter is not None and not linter.is_message_enabled(rule, line)

    def _read(self, path: Path, sources: Sources) -> PyLinter | None:
        try:
            text = "\n".join(cell.code for cell in sources.document(path).cells)
            if "pylint:" not in text:
                return None
            module = astroid.parse(text, apply_transforms=False)
            tokens = tokenize_module(module)
        except (Unreadable, astroid.AstroidError, tokenize.TokenError, SyntaxError, ValueError):
            return None
        linter = PyLinter(reporter=CollectingReporter())
        linter.register_checker(self._checker(linter))
        linter.set_current_module(path.stem, str(path))
        linter.file_state = FileState(path.stem, linter.msgs_store, module)
        linter.process_tokens(tokens)
        return linter
