"""No verdict depends on an accident of order or spelling. Only the public API is used."""

import ast
import random

import pytest

from tests.analysis import rewrites
from tests.analysis.labelled import cases, programs
from tf_leak_lint import check_source

PROGRAMS_FOR_EACH_REWRITE = 400
REWRITES = [
    rewrites.swap_statements,
    rewrites.mirror_comparisons,
    rewrites.respell_imports,
    rewrites.add_unrelated_code,
]


@pytest.fixture(autouse=True)
def _either_confidence(project):
    project.configure('confidence = "low"')


def scripts():
    """The labelled programs that are one file of Python 3."""
    for name, files in (programs() | cases()).items():
        (path, text), *others = files.items()
        if path.endswith(".py") and not others:
            try:
                yield name, path, ast.parse(text)
            except SyntaxError:
                continue


def statements_of(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def verdict(tree, path="main.py"):
    """Each finding names its cause by the statement's node, which a rewrite keeps."""
    text = ast.unparse(tree)
    at_line = {}
    for node, written in zip(statements_of(tree), statements_of(ast.parse(text)), strict=True):
        first = min(part.lineno for part in (written, *getattr(written, "decorator_list", ())))
        at_line |= dict.fromkeys(range(first, written.end_lineno + 1), node)
    return {(f.rule, f.confidence, at_line[f.cause.line]) for f in check_source(text, path)}


def described(findings):
    return sorted((rule, confidence, ast.unparse(node)) for rule, confidence, node in findings)


@pytest.mark.parametrize("rewrite", REWRITES, ids=lambda rewrite: rewrite.__name__)
def test_a_rewrite_changes_no_verdict(rewrite):
    subjects = list(scripts())
    random.Random(rewrite.__name__).shuffle(subjects)
    changed, compared, with_findings = [], 0, 0
    for name, path, tree in subjects:
        trial = ast.parse(text := ast.unparse(tree))
        rewrite(trial, random.Random(name))
        if ast.unparse(trial) == text:
            continue
        before = verdict(tree, path)
        rewrite(tree, random.Random(name))
        if (after := verdict(tree, path)) != before:
            changed.append(f"{name}: -{described(before - after)} +{described(after - before)}")
        compared, with_findings = compared + 1, with_findings + bool(before)
        if compared == PROGRAMS_FOR_EACH_REWRITE:
            break
    assert not changed, "\n".join(changed)
    assert with_findings >= compared // 4 > 0


HELPERS = """
import tensorflow as tf
from sklearn.svm import SVC

def same(value):
    return value

def build():
    return tf.keras.Sequential([tf.keras.layers.Dense(2)])

def make(factory):
    return factory()

def replay(model, rows, steps):
    for step in range(same(steps)):
        model.predict(rows[step : step + 1])

def retrain(factory, trials):
    for _ in range(same(trials)):
        make(factory).fit(X, y)

def feed(step, count):
    for index in range(same(count)):
        step(index)

def increment(x):
    return x + 1
"""
# No call shares an object with another. Each has the rule that it breaks, if any.
CALLS = {
    "replay(build(), X, 2)": None,
    "replay(build(), X, 5000)": "predict-in-loop",
    "replay(SVC(), X, 5000)": None,
    "retrain(build, 2)": None,
    "retrain(build, 500)": "model-in-loop",
    "retrain(SVC, 500)": None,
    "feed(tf.function(increment), 2)": None,
    "feed(tf.function(increment), 5000)": "python-arg-retrace",
    "feed(increment, 5000)": None,
    "same(8)": None,
    "make(build)": None,
}


@pytest.mark.parametrize("seed", range(20))
def test_independent_calls_give_their_own_verdicts_in_any_order(seed):
    chance = random.Random(seed)
    calls = chance.choices(list(CALLS), k=chance.randint(2, 10))
    # A helper that nothing calls would be judged on its own.
    calls += ["replay(SVC(), X, 2)", "retrain(SVC, 2)", "feed(increment, 2)"]
    expected = {CALLS.get(call) for call in calls} - {None}
    for _ in range(2):
        chance.shuffle(calls)
        findings = check_source(HELPERS + "\n".join(calls))
        assert {f.rule for f in findings if f.confidence == "high"} == expected, calls
