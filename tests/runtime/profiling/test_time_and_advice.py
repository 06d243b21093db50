"""What a run says beyond its entries, under real TensorFlow 2."""

import pytest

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
    assert report["input_wait"]["line"] == 12
    assert "Training waits for its input" in process.stderr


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
