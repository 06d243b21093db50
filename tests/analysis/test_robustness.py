"""No program crashes the engine, and none takes it more than linear work."""

import ast

import pytest

from tests.analysis.generated import program
from tests.analysis.marks import diagnose
from tf_leak_lint._analysis.interpreter import functions
from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.options import Options

HEAD = "import keras\nnet = keras.Sequential()\n"
LEAK = "\nwhile True:\n    net.predict(read())\n"

DEEP = {
    "sum": "x = " + " + ".join(["y"] * 900),
    "elif": "if a:\n    x = 0\n" + "".join(f"elif a == {i}:\n    x = {i}\n" for i in range(800)),
    "strings": "x = (" + " 'a'\n" * 1000 + ")",
    "lists": "x = " + "[" * 190 + "]" * 190,
    "calls": "x = " + "f(" * 150 + ")" * 150,
    "methods": "x = y" + ".z()" * 400,
    "conditions": "x = " + " or ".join(["y"] * 900),
    "blocks": "".join(" " * i + "if a:\n" for i in range(95)) + " " * 95 + "x = 1",
    "traced sum": "f = tf.function(g)\nfor i in range(3):\n    for j in range(5):\n"
    + "        f("
    + " + ".join(["i"] * 900)
    + ")",
    "chain": "".join(f"def f{i}(x):\n    if x:\n        return f{i + 1}(x)\n" for i in range(900))
    + "f0(y)",
    "table": "x = [" + "-1.5, " * 20000 + "]",
}
TOO_DEEP = {
    "sum": "x = " + "+".join(["y"] * 200_000),
    "elif": "if a:\n    pass\n" + "elif a:\n    pass\n" * 30_000,
    "lists": "x = " + "[" * 50_000 + "]" * 50_000,
    "unclosed": "x = " + "(" * 50_000,
    "negations": "x = " + "-" * 100_000 + "1",
    "lambdas": "x = " + "lambda: " * 50_000 + "1",
    "calls": "x = f" + "()" * 100_000,
    "f-string": "x = f'{" + "[" * 50_000 + "]" * 50_000 + "}'",
    "blocks": "".join(" " * i + "if a:\n" for i in range(2000)) + " " * 2000 + "pass",
}


@pytest.mark.parametrize("name", DEEP)
def test_whatever_cpython_compiles_is_checked(name, tmp_path):
    compile(DEEP[name], name, "exec")
    code = HEAD + DEEP[name] + LEAK
    [found] = diagnose(tmp_path, {"main.py": code})
    assert (found.rule, found.span.line, found.span.column) == (
        "predict-in-loop",
        code.count("\n"),
        5,
    )


@pytest.mark.parametrize("name", TOO_DEEP)
def test_code_past_the_limits_is_refused(name, tmp_path):
    [found] = diagnose(tmp_path, {"main.py": HEAD + TOO_DEEP[name]})
    assert found.code == "TFL001"
    assert "more deeply than CPython compiles" in found.message


@pytest.mark.parametrize("broken", ["def (:\n", *TOO_DEEP.values()], ids=["syntax", *TOO_DEEP])
def test_a_broken_file_that_cannot_reach_tensorflow_is_passed_over(broken, tmp_path):
    assert not diagnose(tmp_path, {"main.py": broken})


def test_syntax_newer_than_the_running_python_is_checked(tmp_path):
    newer = (
        "type Pair[T] = tuple[T, T]\n"
        "def first[T: (int, str), *Ts](x: T) -> T: return f'{x['a']:{'>'}3}'\n"
        "match first:\n    case [1, *rest] | {'k': (2 | 3) as n} if rest: pass\n"
        "    case A(b=-1): pass\n"
        "try: pass\nexcept* OSError as e: pass\n"
    )
    [found] = diagnose(tmp_path, {"main.py": HEAD + newer + LEAK})
    assert (found.rule, found.span.line) == ("predict-in-loop", 12)
    assert diagnose(tmp_path, {"main.py": newer}) == []


@pytest.mark.parametrize("seed", range(60))
def test_generated_programs_never_crash_the_engine(seed, tmp_path):
    files = program(seed)
    ast.parse(files["main.py"])
    assert all(found.code != "TFL001" for found in diagnose(tmp_path, files))


def diamond(depth):
    levels = "".join(
        f"def f{i}(x, n):\n    for row in x:\n        f{i + 1}(row, [n])\n    f{i + 1}([x], [n])\n"
        for i in range(depth)
    )
    return HEAD + f"def f{depth}(x, n):\n    net.predict(x)\n" + levels + "f0(data, 1)\n"


def test_a_diamond_of_calls_costs_linear_work(tmp_path, monkeypatch):
    runs = []
    run_body = functions._run_body
    monkeypatch.setattr(functions, "_run_body", lambda *given: runs.append(1) or run_body(*given))
    assert [found.rule for found in diagnose(tmp_path, {"main.py": diamond(60)})] == [
        "predict-in-loop"
    ]
    assert 60 <= len(runs) <= 60 * 40


def notes(root, code):
    path = root / "main.py"
    report = Engine(Sources({path: code})).check(path, Options(with_notes=True))
    return [(note.span.line, note.text) for note in report.notes]


def test_a_cut_in_a_deep_chain_is_noted(tmp_path):
    chain = "".join(f"def f{i}(): f{i + 1}()\n" for i in range(3000))
    line, text = notes(tmp_path, HEAD + chain + "f0()\n")[0]
    assert f"`f{line - 2}` was not followed" in text


def test_a_hot_call_on_an_unknown_value_is_noted(tmp_path):
    [(line, text)] = notes(
        tmp_path, HEAD + "for x in xs:\n    other.predict(x)\nother.predict(x)\n"
    )
    assert line == 4
    assert "`other.predict` is hot" in text


def test_variants_of_one_large_builder_are_followed_only_at_first(tmp_path):
    builder = "def build(n):\n" + "    n += 1\n" * 600
    variants = "".join(f"def net{n}(): return build({n})\n" for n in range(5))
    assert [line for line, _ in notes(tmp_path, HEAD + builder + variants)] == [606, 607, 608]


def test_an_inherited_step_is_followed_back_into_the_file_after_the_budget_is_spent(tmp_path):
    base = (
        "import tensorflow as tf\nclass Base:\n"
        "    def run(self):\n        self.steps, fast = 0, tf.function(self.step)\n"
        "        while True:\n            fast()\n            self.steps += 1\n"
        "    def forward(self): return self.loss()\n"
        "    def step(self):\n" + "        a = 1\n" * 500 + "        self.forward()\n"
    )
    own = (
        "from base import Base\nclass A(Base):\n    def loss(self): return self.steps\nA().run()\n"
    )
    found = diagnose(tmp_path, {"base.py": base, "train.py": own})
    assert [(one.rule, one.span.path.name) for one in found] == [("stale-capture", "train.py")]
