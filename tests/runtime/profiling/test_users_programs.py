"""Programs that no fixture covers, under real TensorFlow 2."""

import signal

import pytest

pytestmark = pytest.mark.tensorflow

SCORER = """
    import os, sys
    assert "tensorflow" not in sys.modules
    os.environ["TF_NUM_INTEROP_THREADS"] = "1"
    import numpy as np
    import tensorflow as tf

    @tf.function
    def score(tokens, scale):
        return tf.reduce_sum(tokens) * scale

    def batches():
        with open("lengths.txt") as lengths:
            return [np.ones((int(line), 8), "float32") for line in lengths]
"""
DATA_DRIVEN = """
    from scorer import batches, score
    for batch in batches():
        score(batch, 2.0)
"""


@pytest.fixture(autouse=True)
def needs_tensorflow_2(runtime):
    if runtime.tensorflow.startswith("1."):
        pytest.skip("needs TensorFlow 2")


def write_data_driven(workspace, lengths, ending=""):
    workspace.write("scorer.py", SCORER)
    workspace.write("lengths.txt", "\n".join(map(str, lengths)))
    path = workspace.write("main.py", DATA_DRIVEN)
    path.write_text(path.read_text() + ending)


def test_a_retrace_that_the_data_causes_is_named_where_check_is_silent(workspace, runtime):
    write_data_driven(workspace, range(60, 10, -1))
    assert workspace.call("check", "--no-cache").returncode == 0
    process, report = workspace.run("--python", runtime.executable, "main.py")
    (entry,) = report["entries"]
    assert (entry["path"], entry["line"], entry["finding"]) == ("main.py", 3, None)
    assert entry["rule"] == "shape-retrace" and "input_signature" in entry["help"]
    assert "`tokens`: 49 shapes: (59, 8), (58, 8)" in process.stderr
    assert [argument["name"] for argument in entry["arguments"]] == ["tokens"]
    assert process.returncode == 0


def test_the_same_program_is_clean_when_its_shapes_run_out(workspace, runtime):
    write_data_driven(workspace, [*range(1, 21)] * 10)
    process, report = workspace.run("--fail-on-growth", "--python", runtime.executable, "main.py")
    assert (process.returncode, report["entries"]) == (0, [])


FORKING = """
import multiprocessing, os, sys
for _ in range(20):
    worker = multiprocessing.get_context("fork").Process(target=int)
    worker.start()
    worker.join()
if os.fork() == 0:
    import time
    time.sleep(1)  # outlives its parent
    os._exit(0)  # TensorFlow's own teardown hangs in a fork
"""


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("raise MemoryError", 1),
        ("import os; os._exit(5)", 5),
        ("import os, time; time.sleep(2); os.kill(os.getpid(), 9)", -signal.SIGKILL),
        ("import os, time; os.kill(os.getppid(), 2); time.sleep(600)", -signal.SIGINT),
        (FORKING, 0),
    ],
    ids=["raises", "exits at once", "is killed", "is interrupted", "forks"],
)
def test_the_report_survives_a_program_that(workspace, runtime, ending, status):
    write_data_driven(workspace, range(1, 111), ending)
    process, report = workspace.run("--python", runtime.executable, "main.py")
    assert process.returncode == status
    assert [(entry["line"], entry["events"]) for entry in report["entries"]] == [(3, 109)]
    assert process.stderr.count("tf-leak-lint: ") == 1


def test_growth_with_no_tensorflow_cause_is_said_to_be_that(workspace, runtime):
    source = """
        import ctypes, time
        import tensorflow as tf
        malloc = ctypes.CDLL(None).malloc
        for step in range(600):
            malloc(2**18)
            time.sleep(0.005)
    """
    workspace.write("main.py", source)
    process, report = workspace.run("--python", runtime.executable, "main.py")
    (entry,) = report["entries"]
    assert (entry["kind"], entry["line"], entry["rule"]) == ("memory", 4, None)
    assert entry["mib"] == pytest.approx(150, rel=0.25) and "memray" in entry["help"]
    assert report["memory"]["steady"] and report["memory"]["seconds_left"] > 0
    assert "memory runs out in" in process.stderr


def test_graphs_that_wait_for_the_collector_are_not_growth_without_a_cause(workspace, runtime):
    source = """
        import gc
        import tensorflow as tf
        gc.disable()
        for step in range(150):
            tf.vectorized_map(lambda x: x * 2 + 1, tf.ones(4))
        gc.collect()
    """
    workspace.write("main.py", source)
    _, report = workspace.run("--python", runtime.executable, "main.py")
    assert [(entry["kind"], entry["line"]) for entry in report["entries"]] == [("functions", 5)]


def test_growth_inside_one_long_fit_is_put_on_the_line_that_keeps_it(workspace, runtime):
    # It ends inside `fit`, whose return can stall for seconds on 2.12 and look like a plateau.
    source = """
        import os, time
        import numpy as np
        import tensorflow as tf
        history = []
        def remember(batch, logs):
            history.append(b"x" * (200_000 + batch)); time.sleep(0.01)
            if batch == 399: os._exit(0)
        model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2)])
        model.compile("sgd", "mse")
        callback = tf.keras.callbacks.LambdaCallback(on_batch_end=remember)
        model.fit(np.ones((400, 4)), np.ones((400, 2)), 1, verbose=0, callbacks=[callback])
    """
    workspace.write("main.py", source)
    _, report = workspace.run("--python", runtime.executable, "main.py")
    (entry,) = report["entries"]
    assert (entry["holder"], entry["line"]) == ("history", 6)


def test_random_ops_after_set_seed_are_named(workspace, runtime):
    source = """
        import tensorflow as tf
        tf.random.set_seed(0)
        for step in range(2000):
            tf.random.normal((64, 64))
    """
    workspace.write("main.py", source)
    _, report = workspace.run("--python", runtime.executable, "main.py")
    (entry,) = report["entries"]
    assert (entry["kind"], entry["line"], entry["events"]) == ("seeds", 4, 2000)


def test_findings_are_confirmed_reached_or_not_reached(workspace, runtime):
    agent = """
        import tensorflow as tf
        model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2)])

        def act(state):
            return model.predict(state, verbose=0)
    """
    main = """
        import sys
        import tensorflow as tf
        import agent

        @tf.function
        def shifted(x):
            return x + offset

        state = tf.ones((1, 4))
        for step in range(60):
            offset = tf.constant(step, tf.float32)
            agent.act(shifted(state))
            agent.model(state)
            if "--tidy" in sys.argv:
                tf.random.normal((4,), seed=step)
    """
    workspace.write("agent.py", agent)
    workspace.write("main.py", main)
    _, report = workspace.run("--python", runtime.executable, "main.py")
    assert {
        each["rule"]: (each["status"], each["times_reached"]) for each in report["findings"]
    } == {
        "stale-capture": ("reached", None),
        "predict-in-loop": ("confirmed", 60),
        "eager-model-call": ("reached", 60),
        "seed-in-loop": ("not-reached", 0),
    }
    (entry,) = report["entries"]
    assert (entry["path"], entry["line"]) == ("agent.py", 5)
    assert entry["callers"] == [{"path": "main.py", "cell": None, "line": 12}]


def test_ordinary_keras_use_works_and_reports_nothing(workspace, runtime):
    source = """
        import numpy as np
        import tensorflow as tf

        class Net(tf.keras.Model):
            def __init__(self, units):
                super().__init__()
                self.dense = tf.keras.layers.Dense(units)

            def call(self, x):
                return halved(self.dense(x))

        @tf.function
        def halved(x):
            return x / 2 if tf.reduce_sum(x) > 0 else x

        x, y = np.ones((640, 4), "float32"), np.ones((640, 2), "float32")
        net = Net(2)
        net.compile("adam", "mse")
        for epoch in range(32):
            net.fit(x, y, verbose=0)
        saved = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(2)])
        saved.compile("adam", "mse")
        saved.save("model.h5")
        loaded = tf.keras.models.load_model("model.h5", compile=False)
        assert np.allclose(loaded.predict(x, verbose=0), saved.predict(x, verbose=0))
    """
    workspace.write("main.py", source)
    process, report = workspace.run("--python", runtime.executable, "main.py")
    assert (process.returncode, report["notes"]) == (0, []), process.stderr
    assert [entry for entry in report["entries"] if entry["kind"] != "memory"] == []
