"""The requirements that each kind of project file lists, as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tf_leak_lint._settings.toml import parse_toml
from tf_leak_lint._settings.versions.files import uncommented

_INCLUDE = re.compile(r"(?:-[rc]|--(?:requirement|constraint)[=\s])\s*['\"]?([^'\"]+)")
_LOCKED = re.compile(r'(?m)^name = "([^"]+)"\nversion = "([^"]+)"')
_INSTALL = re.compile(
    r"\b(?:pip[\d.]*|conda|(?:micro)?mamba|uv)(?: +-\S+)* +(?:install|add) ([^\n;&|]*)"
)
_IMAGE = re.compile(r"(?im)^FROM\s+(?:--\S+\s+)*\S*tensorflow:(?:[\d.]+-tf(\d)|(\d\.\d+))")
_COLAB_VERSION = re.compile(r"(?m)^\s*%tensorflow_version +(\d)")
_SCRIPT_METADATA = re.compile(r"(?m)^# /// script\n((?:#(?: .*)?\n)+?)# ///$")
_ARGUMENT = re.compile(r"""(?im)^ARG\s+(\w+)=["']?([^\s"']+)""")
_TENSORFLOW = re.compile(r"tensorflow(-[cg]pu)?(?![\w-])")
_OLD_PYTHON = re.compile(r"python *==? *(2|3\.[0-8])(?!\d)")
_FOR_OLD_PYTHON = "tensorflow<2.14"  # the later ones need Python 3.9
_MARKER = "; on some platforms"  # what a marker says does not matter, only that there is one


class Listing(NamedTuple):
    required: list[str]
    optional: list[str]  # of extras and groups
    included: list[str]  # other files of requirements, relative to this one


def requirements_file(text: str) -> Listing:
    return _from_lines(uncommented(text).replace("\\\n", " ").split("\n"))


def conda_environment(text: str) -> Listing:
    """The items of its lists, in block or flow style. Only dependencies look like requirements."""
    text = uncommented(text)
    items = re.findall(r"(?m)^[ \t]*-[ \t]+(.*)", text)
    for flow in re.findall(r"(?:dependencies|pip):\s*\[([^\]]*)", text):
        items += re.findall(r"""["'][^"']*["']|[^,\s][^,]*""", flow)
    items = [re.sub(r"""^(["'])(.*)\1$""", r"\2", item.strip()) for item in items]
    if any(map(_OLD_PYTHON.match, items)) and any(map(_TENSORFLOW.match, items)):
        items.append(_FOR_OLD_PYTHON)
    return _from_lines(items)


def toml_lock(text: str) -> Listing:
    """A tool wrote it, so its layout is known; a TOML parser takes a large one a second."""
    return Listing([f"{name}=={version}" for name, version in _LOCKED.findall(text)], [], [])


def pipenv_lock(text: str) -> Listing:
    import json

    lock = json.loads(text)
    return Listing(list(_keyed(_at(lock, "default"))), list(_keyed(_at(lock, "develop"))), [])


def pipfile(text: str) -> Listing:
    file = parse_toml(text)
    return Listing(list(_keyed(_at(file, "packages"))), list(_keyed(_at(file, "dev-packages"))), [])


def pixi_manifest(text: str) -> Listing:
    return Listing(list(_pixi(parse_toml(text))), [], [])


def pyproject(text: str) -> Listing:
    file = parse_toml(text)
    poetry = _at(file, "tool", "poetry")
    required = [
        *_strings(_at(file, "project", "dependencies")),
        *_keyed(_at(poetry, "dependencies"), optional=False),
        *_pixi(_at(file, "tool", "pixi")),
    ]
    optional = [
        *_strings(_at(file, "project", "optional-dependencies")),
        *_strings(_at(file, "dependency-groups")),
        *_keyed(_at(poetry, "dependencies"), optional=True),
        *_keyed(_at(poetry, "dev-dependencies")),
    ]
    for group in _table(_at(poetry, "group")).values():
        optional += _keyed(_at(group, "dependencies"))
    included = _strings(_at(file, "tool", "setuptools", "dynamic", "dependencies"))
    return Listing(required, optional, list(included))


def setup_cfg(text: str) -> Listing:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(uncommented(text))
    except configparser.Error as error:
        raise ValueError(error) from None
    required = parser.get("options", "install_requires", fallback="")
    extras = dict(parser).get("options.extras_require")
    optional = "\n".join(extras.values()).split("\n") if extras else []
    if required.startswith("file:"):
        return Listing([], optional, re.findall(r"[^,\s]+", required.removeprefix("file:")))
    return Listing(required.split("\n"), optional, [])


def setup_script(text: str) -> Listing:
    from tf_leak_lint._settings.versions.setup_script import SetupScript

    script = SetupScript(text)
    return Listing(script.strings_in("install_requires"), script.strings_in("extras_require"), [])


def dockerfile(text: str) -> Listing:
    """What it installs, and the TensorFlow of its base image unless it installs another."""
    for name, default in _ARGUMENT.findall(text):
        text = re.sub(rf"\${name}\b", f"${{{name}}}", text).replace(f"${{{name}}}", default)
    listing = _installs(uncommented(text))
    if not any(re.match(r"tensorflow(-[cg]pu)?\W*[=<>~]", line) for line in listing.required):
        images = _IMAGE.findall(text)
        listing.required.extend(f"tensorflow=={major or series}.*" for major, series in images)
    return listing


def notebook_installs(text: str) -> Listing:
    """Its `!pip install` and `%pip install` lines, and Colab's `%tensorflow_version`."""
    lines = re.findall(r"(?m)^[ \t]*(?:[!%]|pip3? ).*", uncommented(text).replace("\\\n", " "))
    listing = _installs("\n".join(lines))
    listing.required.extend(f"tensorflow=={major}.*" for major in _COLAB_VERSION.findall(text))
    return listing


def script_metadata(text: str) -> Listing:
    """The `# /// script` block of PEP 723."""
    block = _SCRIPT_METADATA.search(text)
    metadata = parse_toml(re.sub(r"(?m)^# ?", "", block[1])) if block else {}
    return Listing(list(_strings(_at(metadata, "dependencies"))), [], [])


def _installs(commands: str) -> Listing:
    listing = Listing([], [], [])
    for arguments in _INSTALL.findall(commands.replace("\\\n", " ")):
        words = [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", arguments)]
        for before, word in zip(["", *words], words, strict=False):
            is_file = before in ("-r", "-c", "--requirement", "--constraint")
            (listing.included if is_file else listing.required).append(word)
    return listing


def _from_lines(lines: list[str]) -> Listing:
    listing = Listing([], [], [])
    for line in map(str.strip, lines):
        if include := _INCLUDE.match(line):
            listing.included.append(include[1].strip())
        else:
            listing.required.append(line.partition(" --")[0])  # without `--hash`
    return listing


def _pixi(manifest: Any) -> Iterator[str]:
    for name in ("dependencies", "pypi-dependencies"):
        yield from _keyed(_at(manifest, name))
        for target in _table(_at(manifest, "target")).values():
            yield from (line + _MARKER for line in _keyed(_at(target, name)))


def _keyed(table: Any, *, optional: bool | None = None) -> Iterator[str]:
    """`name = "^2.12"`, `name = {version = "^2.12"}`, or a list of those for several platforms."""
    for name, value in _table(table).items():
        for choice in value if isinstance(value, list) else [value]:
            if optional in (None, bool(_at(choice, "optional"))):
                version = choice if isinstance(choice, str) else _at(choice, "version") or ""
                is_conditional = isinstance(value, list) or _at(choice, "markers")
                yield f"{name} {version}{_MARKER if is_conditional else ''}"


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = _table(value).get(key)
    return value


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
