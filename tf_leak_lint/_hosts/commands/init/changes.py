"""Changes to a project's files that are kept all together or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from tf_leak_lint._errors import UsageError
from tf_leak_lint._project.paths import relative
from tf_leak_lint._project.writing import write_atomically


class Changes:
    """A context manager. If its block raises, every file is put back as it was."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self._undo = contextlib.ExitStack()

    def __enter__(self) -> Changes:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self._undo.close()

    def edit(self, path: Path, change: Callable[[str], str]) -> bool:
        """Applies `change` to a file's text, and returns whether that changed it.

        A missing file is empty, and `change` may raise `ValueError`. The file keeps its byte order
        mark and its line ends; `change` sees neither.
        """
        target = Path(os.path.realpath(path))
        try:
            if target.exists() and not target.is_file():
                raise ValueError("it is not a regular file")
            before = target.read_bytes() if target.exists() else None
            text = (before or b"").decode()
            mark = "\ufeff" if text.startswith("\ufeff") else ""
            line_end = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
            edited = change(text.removeprefix(mark).replace(line_end, "\n"))
            after = (mark + edited.replace("\n", line_end)).encode()
            if after == (before or b""):
                return False
            self._write(target, before, after)
        except UnicodeDecodeError:
            raise _refusal(path, "it is not UTF-8 text") from None
        except OSError as error:
            raise _refusal(path, str(error.strerror)) from None
        except (ValueError, RecursionError) as error:
            raise _refusal(path, str(error)) from None
        if path not in self.paths:
            self.paths.append(path)
        return True

    def _write(self, target: Path, before: bytes | None, after: bytes) -> None:
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir()
                self._undo.callback(folder.rmdir)
        write_atomically(target, after)
        if before is None:
            self._undo.callback(target.unlink)
        else:
            self._undo.callback(write_atomically, target, before)


def _refusal(path: Path, reason: str) -> UsageError:
    return UsageError(f"{relative(path)}: {reason}; nothing was changed")
