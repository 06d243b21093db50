"""The pre-commit hook: its entry in the project's list, and the script in `.git` that runs it."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tf_leak_lint._hosts.commands.init import yaml_text
from tf_leak_lint._hosts.commands.init.changes import Changes
from tf_leak_lint._hosts.commands.init.origin import Origin
from tf_leak_lint._project.git import ask_git
from tf_leak_lint._project.paths import relative

_ID = "tf-leak-lint"
_TOO_OLD = re.compile(r"(?<![\d.])(?:2|3\.\d)(?!\d)")  # before 3.10
# As in .pre-commit-hooks.yaml, for a copy that has no git repository to read that from.
DEFINITION = {
    "id": _ID,
    "name": _ID,
    "entry": "tf-leak-lint check --force-exclude --with-importers",
    "language": "python",
    "types_or": ["python", "jupyter"],
    "require_serial": True,
}


def add(changes: Changes, root: Path, source: Origin) -> str:
    file = root / ".pre-commit-config.yaml"

    def with_hook(text: str) -> str:
        config = yaml_text.load(text)
        if _has_hook(config.get("repos")):
            return text
        return yaml_text.with_item(text, "repos", _entry(source, _own_python(config)))

    if changes.edit(file, with_hook):
        return f"Added the hook to {relative(file)}."
    return f"{relative(file)} already has the hook."


def install(root: Path) -> list[str]:
    """Runs `pre-commit install`, unless git has a hook already. Returns what to tell the user."""
    name = os.fsdecode(ask_git(root, "rev-parse", "--git-path", "hooks/pre-commit") or b"").strip()
    if name and (script := root / name).is_file():
        if b"pre-commit.com" in script.read_bytes():
            return []
        return [f"{relative(script)} is another tool's. `pre-commit install` runs both."]
    if program := shutil.which("pre-commit"):
        command = [program, "install"]
    elif importlib.util.find_spec("pre_commit"):
        # Isolated, or Python would import the project's modules in place of pre-commit's.
        command = [sys.executable, "-I", "-m", "pre_commit", "install"]
    else:
        return ["To make git run the hook: pip install pre-commit && pre-commit install"]
    done = subprocess.run(
        command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if done.returncode:
        return ["`pre-commit install` failed:", *(done.stdout + done.stderr).splitlines()]
    return ["Ran `pre-commit install`: git now runs the hook on each commit."]


def _entry(source: Origin, options: dict[str, str]) -> dict[str, Any]:
    if source.revision is not None:
        return {"repo": source.url, "rev": source.revision, "hooks": [{"id": _ID, **options}]}
    own = {**DEFINITION, **options, "additional_dependencies": [source.requirement]}
    return {"repo": "local", "hooks": [own]}


def _own_python(config: dict[Any, Any]) -> dict[str, str]:
    """Names this Python if the project's default for hooks is too old to install the tool."""
    defaults = config.get("default_language_version")
    default = str(defaults.get("python")) if isinstance(defaults, dict) else ""
    if not _TOO_OLD.search(default):
        return {}
    return {"language_version": "python{}.{}".format(*sys.version_info)}


def _has_hook(repositories: object) -> bool:
    return any(
        hook.get("id") == _ID
        for repository in _mappings(repositories)
        for hook in _mappings(repository.get("hooks"))
    )


def _mappings(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
