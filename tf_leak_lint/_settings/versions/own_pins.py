"""The versions that a checked file fixes for itself."""

from __future__ import annotations

import re
from pathlib import Path

from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.versions import formats
from tf_leak_lint._settings.versions.declarations import Declaration, Rank, declared_by
from tf_leak_lint._settings.versions.pins import every_series
from tf_leak_lint._source.document import is_notebook

# These spare most files from being decoded.
_IN_A_NOTEBOOK = re.compile(
    rb"(?:tensorflow|[kK]eras)(?:_version|[-\w\[\]]{0,20} ?(?:[=~]=|[<>]=?|=) ?\d)"
)
_IN_A_SCRIPT = re.compile(rb"# /// script")


def own_declarations(sources: Sources, path: Path) -> list[Declaration]:
    """Raises `Unreadable` for the file, and `ValueError` for its inline metadata."""
    data, in_notebook = sources.content(path), is_notebook(path)
    data = data if isinstance(data, bytes) else data.encode(errors="replace")
    if not (_IN_A_NOTEBOOK if in_notebook else _IN_A_SCRIPT).search(data):
        return []
    text = "\n".join(cell.text for cell in sources.document(path).cells)
    listing = formats.notebook_installs(text) if in_notebook else formats.script_metadata(text)
    declared = list(declared_by(path, Rank.LOCK, listing))
    narrows = any(pin.series != every_series(pin.package) for one in declared for pin in one.pins)
    return declared if narrows else []
