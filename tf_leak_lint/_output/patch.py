"""The output of `--diff`: a patch that `git apply` and `patch -p1` take."""

from __future__ import annotations

import difflib
import io
import os
import re
import sys

from tf_leak_lint._fixes.applying.fixed_files import FixedFile
from tf_leak_lint._fixes.applying.splicing import content_encoding
from tf_leak_lint._output.escaping import printable
from tf_leak_lint._project.paths import relative


def patch(fixed: FixedFile) -> bytes:
    """With the file's own bytes, so that it applies whatever the encoding and line ends."""
    old, new = (io.BytesIO(data).readlines() for data in (fixed.before, fixed.after))
    old_name, new_name = (_quoted(f"{side}/{relative(fixed.path)}") for side in "ab")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, old_name, new_name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def patch_for_reading(fixed: FixedFile) -> str:
    text = patch(fixed).decode(content_encoding(fixed.path, fixed.before), "replace")
    lines = re.split(r"\r?\n", text.replace("\ufeff", ""))
    return "\n".join(printable(line.expandtabs(4)) for line in lines)


def _quoted(name: str) -> bytes:
    """As git writes an unusual name."""
    raw = os.fsencode(name)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw and b" " not in raw else b'"' + escaped + b'"'


def print_patches(files: list[FixedFile]) -> None:
    """For reading on a terminal, and otherwise byte for byte."""
    for file in files:
        if sys.stdout.isatty():
            sys.stdout.write(patch_for_reading(file))
        else:
            sys.stdout.buffer.write(patch(file))
    sys.stdout.flush()
