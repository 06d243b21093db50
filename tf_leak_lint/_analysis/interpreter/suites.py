"""Tells a module of tests from a script that happens to have "test" in its name."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit


def is_test_module(unit: Unit, project: Project) -> bool:
    """As pytest and unittest collect them: by the file's name, and by what it defines."""
    stem = unit.path.stem
    if stem == "conftest":
        return True
    is_named_so = stem.startswith("test_") or stem.endswith(("_test", "_tests", "_testcase"))
    is_filed_so = project.is_in_test_folder(unit.path)
    return (is_named_so or is_filed_so) and _defines_tests(unit.module.body, is_named_so)


def _defines_tests(body: list[ir.Statement], is_named_so: bool) -> bool:
    return any(
        (isinstance(one, ir.Define) and _is_test_name(one.function.name))
        or (isinstance(one, ir.Class) and _defines_tests(one.body, is_named_so))
        or (isinstance(one, ir.Class) and is_named_so and "Test" in one.name)
        for one in body
    )


def _is_test_name(name: str) -> bool:
    return name.startswith("test") and name not in ("test", "test_step", "test_on_batch")
