"""What the project files in one folder declare, and how much each of them counts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._project.paths import absolute, relative
from tf_leak_lint._settings.versions import formats
from tf_leak_lint._settings.versions.files import names_in, read_text
from tf_leak_lint._settings.versions.pins import MENTION, Pin, read_pin


class Rank(IntEnum):
    """A later one may narrow what the earlier ones allow, but not overrule them."""

    LOCK = 0
    REQUIREMENTS = 1
    METADATA = 2
    DEVELOPMENT = 3
    CONTAINER = 4
    OPTION = 5  # an extra, or a file such as `requirements-tf1.txt`


class Declaration(NamedTuple):
    file: Path
    rank: Rank
    pins: tuple[Pin, ...]


_Format = Callable[[str], formats.Listing]

_BY_NAME: dict[str, tuple[_Format, Rank]] = {
    "uv.lock": (formats.toml_lock, Rank.LOCK),
    "poetry.lock": (formats.toml_lock, Rank.LOCK),
    "pdm.lock": (formats.toml_lock, Rank.LOCK),
    "pylock.toml": (formats.toml_lock, Rank.LOCK),
    "Pipfile.lock": (formats.pipenv_lock, Rank.LOCK),
    "Pipfile": (formats.pipfile, Rank.METADATA),
    "pixi.toml": (formats.pixi_manifest, Rank.METADATA),
    "pyproject.toml": (formats.pyproject, Rank.METADATA),
    "setup.cfg": (formats.setup_cfg, Rank.METADATA),
    "setup.py": (formats.setup_script, Rank.METADATA),
    "Dockerfile": (formats.dockerfile, Rank.CONTAINER),
    "Containerfile": (formats.dockerfile, Rank.CONTAINER),
}
# The other words in such a name give its rank.
_BY_PATTERN: dict[re.Pattern[str], _Format] = {
    re.compile(r"(?i)(.*)(?:requirements?|constraints)(.*)\.(?:txt|in|lock)"): (
        formats.requirements_file
    ),
    re.compile(r"(?i)(.*[-_.])?(?:environment|env|conda)([-_.].*)?\.ya?ml"): (
        formats.conda_environment
    ),
    re.compile(r"(?i)(.*[-_.])?dockerfile([-_.].*)?"): formats.dockerfile,
    re.compile(r"pylock(\..+)\.toml"): formats.toml_lock,
}
_MAIN_WORDS = frozenset(
    {"base", "common", "core", "default", "install", "main", "prod", "production", "runtime"}
    | {"conda", "env", "freeze", "frozen", "lock", "locked", "pinned", "pip", "requirements"}
)
_DEVELOPMENT_WORDS = _MAIN_WORDS | {"dev", "develop", "development", "test", "testing", "tests"}


def declarations_in(folder: Path, names: list[str]) -> tuple[list[Declaration], list[str]]:
    """With a warning for each file that cannot be read. `names` are the folder's entries."""
    for inner in {"requirements", "docker"}.intersection(names):
        names = sorted([*names, *(f"{inner}/{name}" for name in names_in(folder / inner))])
    files = [(folder / name, *kind) for name in names if (kind := _kind(name))]
    # The best rank comes first, so that a file which the main one includes takes its rank.
    pending = sorted(files, key=lambda file: file[2], reverse=True)
    seen: set[str] = set()
    declarations: list[Declaration] = []
    warnings: list[str] = []
    while pending:
        file, read, rank = pending.pop()
        if (real := os.path.realpath(file)) in seen:
            continue
        seen.add(real)
        try:
            listing = _listing(read_text(file), read)
        except (OSError, ValueError, RecursionError) as error:
            warnings.append(unread(file, error))
            continue
        if listing:
            declarations += declared_by(file, rank, listing)
            pending += [
                (absolute(file.parent / name), formats.requirements_file, rank)
                for name in listing.included
                if "\0" not in name
            ]
    return declarations, warnings


def unread(file: Path, error: Exception) -> str:
    reason = error.strerror if isinstance(error, OSError) else str(error).partition("\n")[0]
    return f"no version was taken from {relative(file)}, which cannot be read: {reason}"


def _kind(name: str) -> tuple[_Format, Rank] | None:
    if name.removeprefix("docker/") in _BY_NAME:
        return _BY_NAME[name.removeprefix("docker/")]
    for pattern, read in _BY_PATTERN.items():
        if match := pattern.fullmatch(name):
            words = set(re.findall(r"[^\W_]+", " ".join(match.groups("")).lower()))
            if words <= _MAIN_WORDS:
                return read, Rank.REQUIREMENTS
            return read, Rank.DEVELOPMENT if words <= _DEVELOPMENT_WORDS else Rank.OPTION
    return None


def _listing(text: str, read: _Format) -> formats.Listing | None:
    # A file of requirements may include another that matters.
    if not MENTION.search(text) and not re.search(r"\.(txt|in)\b|(?<!\S)-[rc]", text):
        return None
    return read(text)


def declared_by(file: Path, rank: Rank, listing: formats.Listing) -> Iterator[Declaration]:
    if pins := tuple(filter(None, map(read_pin, listing.required))):
        yield Declaration(file, rank, pins)
    for pin in filter(None, map(read_pin, listing.optional)):
        yield Declaration(file, Rank.OPTION, (pin,))
