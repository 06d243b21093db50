"""How loud a cost is: the passes, the recorded cost of one, and the size of the model."""

import re

import pytest

SMALL = """\
import numpy as np, tensorflow as tf
from tensorflow.keras import layers
model = tf.keras.Sequential([tf.keras.Input((4,)), layers.Dense(8), layers.Dense(2)])
optimizer, x = tf.keras.optimizers.Adam(), np.zeros((32, 4))
batches = tf.data.Dataset.load("rows").batch(32)
"""
LARGE = SMALL + "model = tf.keras.applications.VGG19()\n"
STEP = """\
    with tf.GradientTape() as tape:
        loss = model(x)
    optimizer.apply_gradients(zip(tape.gradient(loss, model.weights), model.weights))
"""
COMPILED = "step = tf.function(lambda x, rate: x * rate)\n"


def only_finding(project, program, *flags):
    project.write("train.py", program)
    (finding,) = project.findings("--no-cache", *flags)
    return finding


@pytest.mark.parametrize(
    ("header", "loop", "severity"),
    [
        (SMALL, "for _ in range(100):\n    model(x)", "info"),
        (SMALL, "for _ in range(1000):\n    model(x)", "warning"),
        (SMALL, "while True:\n    model(x)", "warning"),
        (SMALL, "for x in batches:\n    model(x)", "info"),
        (SMALL, "for _ in range(20):\n  for x in batches:\n    model(x)", "warning"),
        (SMALL, "while not done:\n    x, done = env.step(model(x))", "warning"),
        (SMALL, "while True:\n    model.predict(x)\n    input()", "info"),
        (SMALL, "for _ in range(60):\n    model.predict(x)", "info"),
        (SMALL, "for _ in range(500):\n    model.predict(x)", "warning"),
        (LARGE, "for _ in range(500):\n    model.predict(x)", "info"),
        (LARGE, "for _ in range(500):\n    model.predict(x[0][None])", "warning"),
        (LARGE, "while True:\n    model.predict(x)", "warning"),
        (SMALL, "for _ in range(60):\n  with tf.GradientTape():\n    model(x)", "info"),
        (SMALL, "for _ in range(60):\n" + STEP, "warning"),
        (SMALL + COMPILED, "for rate in range(12):\n    step(x, rate)", "warning"),
        (SMALL + COMPILED, "for rate in range(1000):\n    step(x, rate)", "error"),
    ],
    ids=lambda value: {SMALL: "small", LARGE: "large"}.get(value, value[-40:]),
)
def test_the_estimate_decides_the_severity(project, header, loop, severity):
    assert only_finding(project, header + loop)["severity"] == severity


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        (
            "for _ in range(10_000):",
            r"at least 10,000 passes, about 1\d minutes lost, at \d+ ms a pass",
        ),
        ("for _ in range(10_000):\n    if done: break", r"up to 10,000 passes, .*"),
        ("while True:", r"about \d+ ms lost a pass"),
    ],
)
def test_the_estimate_is_shown_as_far_as_it_is_known(project, loop, expected):
    found = only_finding(project, f"{SMALL}{loop}\n    model.predict(x)", "--tensorflow=2.21")
    assert re.fullmatch(expected, found["measured"])


def test_the_cost_is_that_of_the_version(project):
    program = SMALL + "for _ in range(200):\n    tf.keras.backend.clear_session()\n    step()"
    program = program.replace("step()", "model.predict_on_batch(x)")
    assert only_finding(project, program, "--tensorflow=2.12")["severity"] == "info"
    assert only_finding(project, program, "--tensorflow=2.21")["severity"] == "warning"


def test_one_call_beside_an_inner_loop_of_many_is_small(project):
    project.write(
        "a.py", SMALL + "for _ in range(5000):\n  model(x)\n  for _ in range(50):\n    model(x)"
    )
    assert [each["severity"] for each in project.findings()] == ["info", "warning"]


def test_a_small_cost_is_one_line_after_the_rest_and_fails_nothing(project):
    project.write("a.py", SMALL + "for _ in range(100):\n    model(x)")
    assert project.run().status == 0
    assert project.run("--fail-on", "info").status == 1
    project.write("b.py", SMALL + "while True:\n    model(x)")
    outcome = project.run()
    large, small = outcome.out.split("These may be small. `tf-leak-lint run SCRIPT` measures")
    assert ("b.py:7" in large, "a.py" in large) == (True, False)
    assert small.split("\n\n")[0].splitlines()[1:] == [
        "a.py:7:5: info[TFL401] eager-model-call: "
        "`model` runs eagerly, one op at a time, on every pass"
    ]


def test_an_importers_hot_loop_is_not_hidden_by_a_small_finding_of_the_same_cause(project):
    project.write("net.py", SMALL + "def score():\n  for _ in range(60):\n    model(x)")
    project.write("train.py", "import net\nfor _ in range(100):\n    net.score()")
    found = [(each["path"], each["severity"]) for each in project.findings()]
    assert found == [("net.py", "info"), ("train.py", "warning")]


@pytest.mark.parametrize(
    "tool",
    [
        ["flake8", "--select=TFL"],
        [
            "pylint",
            "--load-plugins=tf_leak_lint.pylint_plugin",
            "--disable=all",
            "--enable=eager-model-call",
        ],
    ],
)
def test_a_plugin_reports_what_would_fail_the_command(project, tool):
    project.write("a.py", SMALL + "for _ in range(100):\n    model(x)\nwhile True:\n    model(x)\n")
    assert re.findall(r"a\.py:(\d)", project.tool(*tool, "a.py").stdout) == ["9"]
    project.configure('fail-on = "info"')
    assert re.findall(r"a\.py:(\d)", project.tool(*tool, "a.py").stdout) == ["7", "9"]
