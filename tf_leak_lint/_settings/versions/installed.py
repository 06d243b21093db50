"""What is installed in the environment that a project keeps in its own folder.

Only the names of the packages' metadata folders are read. An activated environment elsewhere may
belong to another project, and an editor would not see it.
"""

from __future__ import annotations

import re
from pathlib import Path

from tf_leak_lint._settings.versions.declarations import Declaration, Rank
from tf_leak_lint._settings.versions.files import names_in
from tf_leak_lint._settings.versions.pins import read_pin

_ENVIRONMENTS = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
_METADATA = re.compile(r"(?P<name>[\w.]+)-(?P<version>\d[\w.+]*)\.dist-info")


def installed_in(folder: Path, names: list[str]) -> list[Declaration]:
    """Of the first environment there that has TensorFlow or Keras."""
    for name in _ENVIRONMENTS:
        if name.partition("/")[0] not in names:
            continue
        root = folder / name
        pythons = [root / "lib" / python for python in names_in(root / "lib")]
        entries = [e for at in (*pythons, root / "Lib") for e in names_in(at / "site-packages")]
        found = filter(None, map(_METADATA.fullmatch, entries))
        pins = tuple(filter(None, [read_pin(f"{m['name']}=={m['version']}") for m in found]))
        if any(pin.series for pin in pins):
            return [Declaration(root, Rank.LOCK, pins)]
    return []
