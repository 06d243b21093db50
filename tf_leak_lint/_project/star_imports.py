"""Which files may supply a name through `from module import *`, from their text alone.

A search then reads only those, however many modules a package star-imports.
"""

from __future__ import annotations

import builtins
import re
from collections import defaultdict
from functools import cache, reduce
from operator import or_
from pathlib import Path

from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.reachability import Numbering, Reachability, numbers_in
from tf_leak_lint._source.comments import names_and_operators
from tf_leak_lint._source.location import Offers

_STAR_IMPORT = re.compile(r"\bfrom[\s\\]*([\w. \t]+?)[\s\\]*\bimport[\s\\]*\*")
_BINDS_ANY_NAME = re.compile(r"globals\(|(?:vars|locals)\(\)(?:\[|\.update)|sys\.modules")
_GLOBAL = re.compile(r"\bglobal\b([\w \t,]+)")
# The header of a function or a class with its indented body, up to any line that is less indented.
_DEFINITION = re.compile(
    r"^([ \t]*)(?:async[ \t]+)?(?:def|class)[ \t]+(\w+).*(?:\n(?:\1[ \t)].*|[ \t]*$))*", re.M
)
_TOKEN = re.compile(r"\.?\w+|[=!<>:]?=|[()\[\]{}\n]")
_BINDING_KEYWORDS = frozenset({"import", "for", "as", "case", "type", "def", "class", ":="})


def possible_globals(code: str) -> set[str]:
    """Every name that the module binds itself, and few others."""
    code = names_and_operators(code).replace("\\\n", " ")
    found = {name for names in _GLOBAL.findall(code) for name in re.findall(r"\w+", names)}
    statement: list[str] = []
    depth = 0
    for token in _TOKEN.findall(_DEFINITION.sub(r"def \2", code) + "\n"):
        if token in "([{" or token in ")]}":
            depth = max(depth + (1 if token in "([{" else -1), 0)
        elif token == "=" and not depth:
            found.update(statement)
        elif token == "\n" and not depth:
            found.update(() if _BINDING_KEYWORDS.isdisjoint(statement) else statement)
            statement.clear()
        else:
            statement.append(token)
    return found.union(statement)


class StarImports:
    """A set of files is held as the bits of a number."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._numbering = Numbering()
        self._children: dict[int, list[int]] = {}
        self._reach = Reachability(self._visit)
        self._binding: dict[str, int] = defaultdict(int)
        self._binding_any = 0
        self._taking_from: dict[str, int] = defaultdict(int)  # by library
        self._is_in_cycle = cache(self._leads_back)
        self.offering = cache(self._offering)

    def _offering(self, importer: Path, name: str) -> Offers:
        own, closure = self._numbering.number(importer), self._reach.closure
        reached = closure(own) & ~(1 << own)
        binding = reached & (self._binding.get(name, 0) | self._binding_any)
        libraries = {} if hasattr(builtins, name) else self._taking_from
        libraries = {library: files for library, files in libraries.items() if files & reached}
        if self._is_in_cycle(own):  # its files are not searched through one another
            direct = [child for child in self._children[own] if binding >> child & 1]
            farther = sorted(self._numbering.paths[number] for number in numbers_in(binding))
            return Offers(self._files(direct), tuple(farther), tuple(sorted(libraries)))
        # What a library supplies is not known, so a name that the project binds comes first.
        wanted = (
            binding if binding & ~self._binding_any else reduce(or_, libraries.values(), binding)
        )
        children = self._children[own] if wanted else ()
        return Offers(self._files([child for child in children if closure(child) & wanted]))

    def _leads_back(self, number: int) -> bool:
        return any(self._reach.closure(child) >> number & 1 for child in self._children[number])

    def _files(self, numbers: list[int]) -> tuple[Path, ...]:
        return tuple([self._numbering.paths[number] for number in numbers])

    def _visit(self, number: int) -> list[int]:
        path, bit = self._numbering.paths[number], 1 << number
        code, located = self._modules.code(path), self._modules.scan(path).modules
        for name in possible_globals(code):
            self._binding[name] |= bit
        self._binding_any |= bit if _BINDS_ANY_NAME.search(code) else 0
        children = self._children[number] = []
        for source in _STAR_IMPORT.findall(code):
            if (location := located.get(dotted := "".join(source.split()))) is None:
                self._taking_from[dotted] |= bit
            elif location.file is not None:
                children.append(self._numbering.number(location.file))
        return children
