"""Names and the place of the costly call change no verdict."""

import ast
import builtins
import random
from pathlib import Path

import pytest

from tests.analysis.marks import diagnose

FIXTURES = sorted((Path(__file__).parents[2] / "fixtures").glob("*/*.py"))
SEEDS = range(3)
# Names that would mislead an analysis which went by names.
DECOYS = ["model", "epoch", "step", "sess", "dataset", "batch", "tape", "fold", "request", "loss"]
DECOYS += ["source", "layers", "settings", "trace_count", "compiled", "assert_ok"]
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda p: f"{p.parent.name}/{p.stem}")


def verdict(root, files):
    return sorted({(found.rule, found.cause) for found in diagnose(root, files)})


def rules(root, files):
    return [rule for rule, _ in verdict(root, files)]


def outcome(found):
    return found.rule, found.cause.line, found.confidence, found.severity


def imported_names(tree):
    imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    return {(alias.asname or alias.name).split(".")[0] for node in imports for alias in node.names}


def renamed(tree, chance):
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound |= {n.name for n in tree.body if isinstance(n, (ast.FunctionDef, ast.ClassDef))}
    kept = imported_names(tree) | {n.arg for n in nodes if isinstance(n, ast.keyword)}
    old = sorted(bound - kept)
    new = [name for name in DECOYS if name not in kept] + [f"v{i}" for i in range(len(old))]
    names = dict(zip(old, chance.sample(new, len(old)), strict=True))
    for node in nodes:
        field = {ast.Name: "id", ast.arg: "arg"}.get(
            type(node), "name" if node in tree.body else ""
        )
        if getattr(node, field, None) in names:
            setattr(node, field, names[getattr(node, field)])
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            node.names = [names.get(name, name) for name in node.names]
    return ast.unparse(tree)


@each_fixture
def test_renaming_every_variable_changes_no_verdict(path, tmp_path):
    text = path.read_text()
    plain = diagnose(tmp_path, {"main.py": ast.unparse(ast.parse(text))})
    assert bool(plain) == path.stem.endswith("_bad")
    for seed in SEEDS:
        found = diagnose(tmp_path, {"main.py": renamed(ast.parse(text), random.Random(seed))})
        assert list(map(outcome, found)) == list(map(outcome, plain))


def moved(tree, call, place):
    """The program, with one call made by a helper that is given the variables it needs."""
    inner = [node for node in ast.walk(call) if isinstance(node, ast.Name)]
    local = {n.id for n in inner if isinstance(n.ctx, ast.Store)}
    local |= {n.arg for n in ast.walk(call) if isinstance(n, ast.arg)}
    free = sorted({n.id for n in inner} - local - imported_names(tree) - set(dir(builtins)))
    given, body = ", ".join(free), ast.unparse(call)
    imports = "".join(
        ast.unparse(node) + "\n"
        for node in tree.body
        if isinstance(node, (ast.Import, ast.ImportFrom))
    )
    helper = f"def helper({given}):\n    return {body}\n"
    method = f"class Far:\n    def helper(self_, {given}):\n        return {body}\nfar = Far()\n"
    prefix, callee = {
        "function": (helper, "helper"),
        "method": (method, "far.helper"),
        "file": ("import far\n", "far.helper"),
    }[place]
    replacement = ast.parse(f"{callee}({given})", mode="eval").body
    call.func, call.args, call.keywords = replacement.func, replacement.args, []
    files = {"main.py": imports + prefix + ast.unparse(tree)}
    return files | ({"far.py": imports + helper} if place == "file" else {})


def calls_in(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


@each_fixture
@pytest.mark.parametrize("place", ["function", "method", "file"])
def test_moving_a_call_changes_no_verdict(path, place, tmp_path):
    text = path.read_text()
    before = verdict(tmp_path, {"main.py": text})
    calls = calls_in(ast.parse(text))
    costly = [i for i, call in enumerate(calls) if any(call.lineno == at.line for _, at in before)]
    for index in costly + random.Random(place).sample(range(len(calls)), 3):
        tree = ast.parse(text)
        files = moved(tree, calls_in(tree)[index], place)
        assert rules(tmp_path, files) == [rule for rule, _ in before], files["main.py"]
