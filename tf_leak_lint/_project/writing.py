"""Replace a file's content in one step, so that no reader and no crash sees half of it."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Writes a temporary file and renames it over `path`, replacing a link there.

    The file keeps its permissions and, where allowed, its owner.
    """
    before = os.stat(path) if os.path.isfile(path) else None
    if before is not None and not (os.access(path, os.W_OK) and before.st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    draft = path.with_name(f".tf-leak-lint-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if before is not None:
                if hasattr(os, "chown"):
                    with contextlib.suppress(PermissionError):
                        os.chown(draft, before.st_uid, before.st_gid)
                os.chmod(draft, stat.S_IMODE(before.st_mode))
            file.write(data)
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise
