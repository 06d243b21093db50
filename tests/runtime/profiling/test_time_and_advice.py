"""What a run says beyond its entries, under real TensorFlow 2."""

import os

import pytest

from tf_leak_lint._runtime.probe.frames import UserCode
from tf_leak_lint._runtime.probe.steps import Steps
from tf_leak_lint._runtime.profiling import advice
from tf_leak_lint._runtime.profiling.report import GrowthEntry
from tf_leak_lint._runtime.profiling.sites import all_sites

EAGER_STEP = """
    import time
    import numpy as np
    import tensorflow as tf

    def decode(n):
        time.sleep(0.3)
        return np.ones((1, 4), "float32")

    model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2)])
    optimizer = tf.keras.optimizers.SGD()
    data = tf.data.Dataset.range(25).map(lambda n: tf.numpy_function(decode, [n], tf.float32))
    for batch in data:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(model(batch))
            time.sleep(0.05)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables))
"""
SUITE = """
    import pytest
    import tensorflow as tf
    from agent import build

    @pytest.mark.parametrize("units", range(1, 46))
    def test_shape(units):
        assert build(units)(tf.ones((1, 4))).shape == (1, units)
"""
AGENT = """
    import tensorflow as tf

    def build(units):
        return tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(units)])

    def play(state):
        model = build(2)
        while True:
            model.predict(state)
"""


@pytest.fixture
def python(runtime):
    if runtime.tensorflow.startswith("1."):
        pytest.skip("needs TensorFlow 2")
    return runtime.executable


@pytest.mark.tensorflow
def test_an_eager_step_has_its_calls_and_its_share_and_the_input_its_wait(workspace, python):
    workspace.write("main.py", EAGER_STEP)
    process, report = workspace.run("--python", python, "main.py")
    (step,) = [each for each in report["findings"] if each["rule"] == "eager-train-step"]
    assert (step["status"], step["times_reached"], report["steps"]) == ("reached", 25, 25)
    assert step["seconds"] > 0.6 and 0 < step["share"] < 1
    assert report["input_wait"]["line"] == workspace.line_of("main.py", "sleep(0.3)")
    assert "waiting for this code, run by `map` at main.py:11" in process.stderr


@pytest.mark.tensorflow
def test_a_parametrized_suite_is_no_leak_and_its_modules_are_checked(workspace):
    workspace.write("agent.py", AGENT)
    workspace.write("test_agent.py", SUITE)
    process, report = workspace.run("--fail-on-growth", "-m", "pytest", "-q")
    assert (process.returncode, report["entries"]) == (0, []), process.stderr
    assert "45 passed" in process.stdout
    found = [(each["path"], each["rule"], each["status"]) for each in report["findings"]]
    assert found == [("agent.py", "predict-in-loop", "not-seen")]


@pytest.mark.parametrize(("clears", "advises_it"), [(0, True), (30, False)])
def test_clear_session_is_not_advised_to_a_loop_that_calls_it(clears, advises_it):
    entry = GrowthEntry("main.py", 3, "", "models", "", help="call `keras.backend.clear_session()`")
    resets = {"kind": "clear_session", "stack": [], "events": clears}
    advice.revise(entry, all_sites({"sites": [resets]}))
    assert entry.help.startswith("call") == advises_it


@pytest.mark.tensorflow
def test_what_a_library_traces_for_itself_is_not_put_down_to_arguments(workspace, python):
    source = """
        import tensorflow as tf
        model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2)])
        for step in range(12):
            model.export(f"exported/{step}")
    """
    workspace.write("main.py", source)
    (entry,) = workspace.run("--python", python, "main.py")[1]["entries"]
    assert entry["line"] == 4 and entry["message"].startswith("`export` traced")
    assert "tensor" not in entry["help"] and entry["rule"] is None


def test_python_between_calls_is_not_charged_to_the_calls(workspace):
    source = """
        import os, time
        start = time.process_time()
        while time.process_time() - start < 1:
            state = [n * n % 7 for n in range(20_000)]  # for less than the switch interval
            os.stat(".")  # lets other threads run
    """
    workspace.write("main.py", source)
    process, report = workspace.run("main.py")
    assert (report["time"][0]["line"], report["summary"]["topic"]) == (4, "time")
    assert process.stderr.index("\nTime: ") < process.stderr.index("\nMemory: ")


def test_the_source_is_checked_for_the_version_that_ran(workspace):
    workspace.write("main.py", "import tensorflow as tf\ntf.keras.optimizers.Adam(lr=0.1)")
    workspace.write("requirements.txt", "tensorflow==2.10.0")
    stand_in = """
        from unittest.mock import Mock
        __version__, keras = "2.12.0-rc0", Mock()
    """
    workspace.write("site-packages/tensorflow.py", stand_in)
    assert workspace.call("check", "--no-cache", "main.py").returncode == 0
    _, report = workspace.run("main.py", env={**os.environ, "PYTHONPATH": "site-packages"})
    assert [(each["line"], each["confidence"]) for each in report["findings"]] == [(2, "high")]


def test_a_program_that_fails_in_its_set_up_gets_no_advice(workspace):
    workspace.write("main.py", "import time\ntime.sleep(0.5)\nraise ValueError")
    summary = workspace.run("main.py")[1]["summary"]
    assert summary["next_step"] is None and "exited with status 1 before" in summary["text"]


def test_the_steps_of_loops_in_a_row_add_up():
    steps = Steps(UserCode())
    for source in ["forward", "update"] * 50 + ["fine-tune"] * 30:
        steps.on_step(source)
    assert steps.count() == pytest.approx(80, abs=1)
