"""Which files may supply a name through `from module import *`, from their text alone.

A search then reads only those, however many modules a package star-imports.
"""

from __future__ import annotations

import builtins
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.reachability import Reachability, numbers_in
from tf_leak_lint._source.location import Offers

_STAR_IMPORT = re.compile(r"\bfrom[\s\\]*([\w. \t]+?)[\s\\]*\bimport[\s\\]*\*")
_BINDS_ANY_NAME = re.compile(r"globals\(|vars\(\)|locals\(\)|sys\.modules")
# A word may be bound, unless it is an attribute or is being called.
_MAY_BE_BOUND = re.compile(r"(?<![.\w])(?:(?:def|class)[\s\\]+(\w+)|(\w+)\b(?!\())")


class StarImports:
    """A set of files is held as the bits of a number."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._paths: list[Path] = []
        self._numbers: dict[Path, int] = {}
        self._children: dict[int, list[int]] = {}
        self._reach = Reachability(self._visit)
        self._binding: dict[str, int] = defaultdict(int)
        self._binding_any = 0
        self._taking_from_libraries = 0
        self.offering = cache(self._offering)

    def _offering(self, importer: Path, name: str) -> Offers:
        own, closure = self._number(importer), self._reach.closure
        binding = closure(own) & ~(1 << own)
        wanted = self._binding.get(name, 0) | self._binding_any
        binding &= wanted if hasattr(builtins, name) else wanted | self._taking_from_libraries
        if not binding:
            return Offers((), ())
        direct, is_in_cycle = [], False
        for child in self._children[own]:
            leads_back = closure(child) == closure(own)
            is_in_cycle |= leads_back
            if binding & (1 << child if leads_back else closure(child)):
                direct.append(self._paths[child])
        farther = sorted(self._paths[n] for n in numbers_in(binding)) if is_in_cycle else ()
        return Offers(tuple(direct), tuple(farther))

    def _number(self, path: Path) -> int:
        number = self._numbers.setdefault(path, len(self._paths))
        if number == len(self._paths):
            self._paths.append(path)
        return number

    def _visit(self, number: int) -> list[int]:
        path, bit = self._paths[number], 1 << number
        code, located = self._modules.code(path), self._modules.scan(path).modules
        for name in {defined or word for defined, word in _MAY_BE_BOUND.findall(code)}:
            self._binding[name] |= bit
        self._binding_any |= bit if _BINDS_ANY_NAME.search(code) else 0
        children = self._children[number] = []
        for source in _STAR_IMPORT.findall(code):
            if (location := located.get("".join(source.split()))) is None:
                self._taking_from_libraries |= bit
            elif location.file is not None:
                children.append(self._number(location.file))
        return children
