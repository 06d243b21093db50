"""pytest and unittest: tells a module of tests from a script that has "test" in its name."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

library = Library("test runners")
library.swallowing_managers |= {"pytest.raises"}
_EVALUATE_A_MODEL = ("test", "test_step", "test_on_batch")


@library.collects_tests
def _is_collected(unit: Unit, project: Project) -> bool:
    """By the file's name or folder, and by what it defines."""
    stem = unit.path.stem
    if stem == "conftest":
        return True
    is_named_so = stem.startswith("test_") or stem.endswith(("_test", "_tests", "_testcase"))
    is_searched = is_named_so or project.is_in_test_folder(unit.path)
    body = unit.module.body if is_searched else []
    imports = [statement for statement in body if isinstance(statement, ir.Import)]
    renamed = {alias: name for one in imports for name, alias in one.names if alias}
    return any(_is_test(statement, renamed) for statement in body)


def _is_test(statement: ir.Statement, renamed: dict[str, str]) -> bool:
    if isinstance(statement, ir.Define):
        name = statement.function.name
        return name.startswith("test") and name not in _EVALUATE_A_MODEL
    if not isinstance(statement, ir.Class):
        return False
    bases = [ir.name_of(base) for base in statement.bases]
    if any("Test" in renamed.get(base, base) for base in bases):  # it may inherit all of its tests
        return True
    has_constructor = any(
        isinstance(one, ir.Define) and one.function.name == "__init__" for one in statement.body
    )
    # pytest passes over a class with a constructor, and one of any other name.
    is_suite = "Test" in statement.name and not has_constructor
    return is_suite and (bool(bases) or any(_is_test(one, renamed) for one in statement.body))
