"""The text of a module tells which names a star import of it may supply."""

import symtable
import sysconfig
from pathlib import Path

import pytest

from tf_leak_lint._project.star_imports import possible_globals

SPELLINGS = '''
"""
class Documented:
"""
import os.path, json as parser
from lib import (first,  # class
    second as other)
(a,
 b), *rest = c = make(Used, keyword=1)
typed: Annotation = 1; beside = 2
if test: inline = 1
for index in range(3):
    def looped(
        parameter,
    ):
        global shared
        local = shared = 1
    after = [walrus := 1]
with open(name) as file: pass
class Derived(Base):
    attribute = 1
last = 1'''


def bound_by(code):
    table = symtable.symtable(code, "module.py", "exec")
    return {one.get_name() for one in table.get_symbols() if one.is_assigned() or one.is_imported()}


def test_each_way_to_bind_a_global_is_seen_and_a_use_is_not():
    found = possible_globals(SPELLINGS)
    assert found >= bound_by(SPELLINGS) | {"shared", "walrus"}
    assert found.isdisjoint({"Used", "Base", "local", "attribute", "parameter", "Documented"})


@pytest.mark.parametrize("letter", "acst")
def test_no_global_of_the_standard_library_is_missed(letter):
    for path in Path(sysconfig.get_path("stdlib")).glob(f"{letter}*.py"):
        code = path.read_text("utf-8")
        missed = bound_by(code) - possible_globals(code)
        assert {name for name in missed if name.isidentifier() and name[:2] != "__"} == set(), path
