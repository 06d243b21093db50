"""Reads a file's imports and its changes to `sys.path` from the text, without parsing it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t\f]*(?:lazy[ \t]+)?(?:from[ \t]*([\w. \t]+?)[ \t]*)?\bimport\b"
    r"[ \t]*(\((?:[^)#]|#[^\n]*)*\)|[^\n;#]*)",
    re.MULTILINE,
)
_IMPORT_BY_CALL = re.compile(r"""\b(?:import_module|__import__)\(\s*["'](\w[\w.]*)["']\s*[,)]""")
_PATH_EDIT = re.compile(r"sys\.path(?:\.(?:append|insert|extend)\(| *\+= *)(\s*.*)")


def imported_names(code: str) -> list[str]:
    names: dict[str, None] = {}
    for line in re.finditer(r"import\b", code):  # far quicker than trying `_IMPORT` everywhere
        start = code.rfind("\n", 0, line.start()) + 1
        start = max(
            start, code.rfind(";", start, line.start()), code.rfind(":", start, line.start())
        )
        if (match := _IMPORT.match(code, start)) is None:
            continue
        source = "".join((match[1] or "").split())
        separator = "." if source.strip(".") else ""
        names[source] = None
        for item in re.sub(r"#.*", "", match[2]).strip("()").split(","):
            name = next(iter(item.split()), "")
            if name.replace(".", "").isidentifier():
                names[source + separator + name] = None
    if "import_module" in code or "__import__" in code:
        names.update(dict.fromkeys(_IMPORT_BY_CALL.findall(code)))
    return [name for name in names if name]


def path_edits(code: str) -> Iterator[list[str]]:
    """The literal parts of each relative path that the code adds to `sys.path`."""
    for match in _PATH_EDIT.finditer(code):
        texts = re.findall(r"""["']([^"'\0]+)["']""", match[1])
        parts = [text for text in texts if text != "__file__"]
        is_list = re.fullmatch(r"""\s*\[(?:\s*["'][^"']*["']\s*,?)+\]\)?\s*""", match[1])
        for path in [[part] for part in parts] if is_list else [parts]:
            if path and "+" in match[1]:  # `ROOT + "/lib"`
                yield [part.lstrip("/") for part in path]
            elif path and not os.path.isabs(path[0]):
                yield path
