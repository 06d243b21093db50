"""One requirement, in pip's, conda's or Poetry's spelling, as the releases that it allows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

Series = tuple[int, int]  # a major and a minor version

_PACKAGES = {
    "tensorflow": re.compile(
        r"((intel|nvidia)-)?(tensorflow|tf-nightly)"
        r"(-(cpu|gpu|tpu|macos|intel|rocm|aarch64|cpu-aws|directml|base|mkl))?"
    ),
    "keras": re.compile(r"keras(-gpu|-base)?"),
    "tf-keras": re.compile("tf-keras"),
    "jax": re.compile(r"jax(lib)?"),
    "torch": re.compile(r"(py)?torch"),
}
# A text that this does not match needs no parsing.
MENTION = re.compile(r"(?i)tensorflow|tf[-_]nightly|keras|jax|torch")

# The last minor version of each major one. The newest has room for releases to come.
_LAST_MINOR = {"tensorflow": {0: 12, 1: 15, 2: 99}, "keras": {0: 3, 1: 2, 2: 15, 3: 99}}
_NAMED = re.compile(r"(?:\S+::)?(?P<name>[\w.-]+)\s*(?P<rest>.*)")
_CLAUSE = re.compile(r"(?P<operator>[<>=!~^]*)\s*(?P<version>\d[\w.+]*?)(?P<star>\.?\*)?(?![\w.+])")
_CONDA_BUILD = re.compile(r"(?<=[\w*])(=|\s+)[\w*][^<>,|]*$")


class Pin(NamedTuple):
    package: str  # a key of `_PACKAGES`, whichever build of it is named
    series: frozenset[Series]  # empty for a package whose version does not matter to us
    is_conditional: bool = False  # it holds only on some platforms


@cache
def every_series(package: str) -> frozenset[Series]:
    majors = _LAST_MINOR.get(package, {}).items()
    return frozenset((major, minor) for major, last in majors for minor in range(last + 1))


def package_named(name: str) -> str | None:
    spelling = re.sub(r"[-_.]+", "-", name.lower())
    return next((key for key, names in _PACKAGES.items() if names.fullmatch(spelling)), None)


def read_pin(text: str) -> Pin | None:
    """None for any other package. A version that cannot be read allows every release."""
    if not MENTION.search(text):
        return None
    requirement, _, marker = text.strip().partition(";")
    wheel = re.search(r"([\w.]+)-(\d[\w.]*)[^/\\]*\.whl\b", requirement)
    named = _NAMED.fullmatch(f"{wheel[1]}=={wheel[2]}" if wheel else requirement.strip())
    package = named and package_named(named["name"])
    if not named or not package:
        return None
    return Pin(package, _allowed(requirement=named[0], package=package), bool(marker.strip()))


def _allowed(requirement: str, package: str) -> frozenset[Series]:
    if package not in _LAST_MINOR:
        return frozenset()
    # Imported late: a project that pins nothing of ours should not pay for it.
    from packaging.requirements import Requirement

    try:
        choices = [Requirement(requirement).specifier]
    except ValueError:
        choices = list(_translated(requirement))
    allowed = frozenset(series for choice in choices for series in _matching(choice, package))
    return allowed or every_series(package)


def _matching(specifiers: SpecifierSet, package: str) -> Iterator[Series]:
    """A series is allowed if its first release is, or one at or just above a bound."""
    from packaging.version import InvalidVersion, Version

    candidates = [Version(f"{major}.{minor}") for major, minor in every_series(package)]
    for specifier in specifiers:
        try:
            bound = Version(specifier.version.removesuffix(".*"))
        except InvalidVersion:  # `===` takes any text
            continue
        candidates += [bound, Version(f"{bound.major}.{bound.minor}.{bound.micro + 1}")]
    for version in specifiers.filter(candidates, prereleases=True):
        if (version.major, version.minor) in every_series(package):
            yield version.major, version.minor


def _translated(requirement: str) -> Iterator[SpecifierSet]:
    """The alternatives of a conda or Poetry constraint, in the standard syntax."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    constraint = _NAMED.sub(r"\g<rest>", requirement)
    if bracketed := re.search(r"""\[.*version\s*=\s*['"]?([^'"\]]+)""", constraint):
        constraint = bracketed[1]
    for choice in _CONDA_BUILD.sub("", constraint).split("|"):
        clauses = [_standard(*clause) for clause in _CLAUSE.findall(choice)]
        try:
            if clauses:
                yield SpecifierSet(",".join(clauses))
        except InvalidSpecifier:
            yield SpecifierSet()


def _standard(operator: str, version: str, star: str) -> str:
    release = re.findall(r"\d+", version)
    if operator == "^":
        return f">={version},=={release[0]}.*"
    if operator in ("", "=", "~") or (operator == "==" and star):
        return f"=={'.'.join(release[:2])}.*"
    return f"{operator}{version}{'.*' if star and operator == '!=' else ''}"
