"""What a file's text says about its imports, before it is parsed."""

from __future__ import annotations

import contextlib
import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.cache_folder import CacheFolder
from tf_leak_lint._project.import_lines import imported_names, path_edits
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._project.words import may_switch_mode, mentions_framework
from tf_leak_lint._source.document import Unreadable, is_notebook

_KIND = "mentions"


class Mentions(NamedTuple):
    imports: list[str]  # as written, with any leading dots
    path_edits: list[list[str]]
    framework: bool
    mode_switch: bool


def mentions_of(sources: Sources, cache: CacheFolder | None, path: Path) -> Mentions:
    # Searching a module is about as quick as opening a record. Decoding a notebook is not.
    if cache is None or not is_notebook(path):
        return _search(code_of(sources, path))
    state = sources.state(path)
    if data := cache.read(path, _KIND, state):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            return Mentions(*json.loads(data))
    found = _search(code_of(sources, path))
    if sources.state(path) == state:
        cache.write(path, _KIND, json.dumps(found).encode(), state)
    return found


def code_of(sources: Sources, path: Path) -> str:
    try:
        return "\n".join(cell.code for cell in sources.document(path).cells)
    except Unreadable:
        return ""


@lru_cache(maxsize=4096)  # an editor's session looks at the imports again after each edit
def _search(code: str) -> Mentions:
    code = code.replace("\\\n", " ")
    edits = list(path_edits(code)) if "sys.path" in code else []
    return Mentions(imported_names(code), edits, mentions_framework(code), may_switch_mode(code))
