"""Fixes across files, in notebooks and for the versions that a project declares."""

import pytest

from tests.fixes.programs import SAMPLES
from tests.fixes.rewriting import text
from tests.scratch import AGENT, TRAIN, notebook
from tf_leak_lint._checking.checker import Checker

FIX = ("--fix", "--unsafe-fixes")
HEAD = "import tensorflow as tf\nnet = tf.keras.Sequential([tf.keras.layers.Dense(1)])\n"
STEP = """\
for x in tf.data.Dataset.range(1000).batch(4):
    with tf.GradientTape() as tape:
        loss = net(x)
    sgd.apply_gradients(zip(tape.gradient(loss, net.weights), net.weights))
"""


def test_a_cause_in_another_file_is_fixed_there(project):
    agent, train = project.write("agent.py", AGENT), project.write("train.py", TRAIN)
    assert project.run(*FIX, "train.py").status == 0
    assert (agent.read_text(), train.read_text()) == (
        AGENT.replace("predict", "predict_on_batch"),
        TRAIN,
    )


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("score.py", "from agent import Agent\nAgent().answer(whole_data_set())\n"),
        ("serve.py", TRAIN.replace("observe()[None]", "[input_text()]")),
        (
            "agent.py",
            AGENT + "\n    def score(self, pipeline):\n        return self.answer(pipeline)\n",
        ),
    ],
)
def test_a_function_that_is_used_in_another_way_elsewhere_is_left_alone(project, file, code):
    project.write("train.py", TRAIN)
    agent = project.write("agent.py", AGENT)
    project.write(file, code)
    assert project.run(*FIX, "train.py").status == 1
    assert "on_batch" not in agent.read_text()


LIBRARY = (
    HEAD
    + """\
sgd = tf.keras.optimizers.SGD()
def augment(x):
    return x
def train():
    for x in tf.data.Dataset.range(1000).batch(4):
        with tf.GradientTape() as tape:
            loss = net(augment(x))
        sgd.apply_gradients(zip(tape.gradient(loss, net.weights), net.weights))
if __name__ == "__main__":
    train()
"""
)


@pytest.mark.parametrize(
    ("use", "is_fixed"),
    [
        ("lab.train()", True),
        ('"""lab.train() under tf.distribute, in float16."""\nprint(lab.net)', True),
        ("lab.augment = lambda x: x + random.random()\nlab.train()", False),
        ("setattr(lab, 'augment', lambda x: x + random.random())\nlab.train()", False),
        ("with tf.distribute.MirroredStrategy().scope():\n    lab.train()", False),
    ],
)
def test_what_another_script_does_before_it_trains_decides_too(project, use, is_fixed):
    library = project.write("lab.py", LIBRARY)
    project.write("noisy.py", f"import random, lab, tensorflow as tf\n{use}\n")
    project.run(*FIX, "lab.py")
    assert ("tf.function" in library.read_text()) == is_fixed


def test_text_decides_no_fix(project):
    words = '"""tf.distribute, mixed_precision, pickle.dump, mask_zero=True, set_floatx."""\n'
    project.write("a.py", words + LIBRARY)
    assert project.run(*FIX).status == 0


@pytest.mark.parametrize(("size", "warns"), [("x.shape[0]", True), ("tf.shape(x)[0]", False)])
def test_advice_to_open_a_dimension_names_what_reads_it(project, size, warns):
    function = f"@tf.function\ndef count(x):\n    return tf.range(0, {size})\n"
    project.write("a.py", f"{HEAD}{function}for n in range(200):\n    count(tf.ones((n, 3)))\n")
    [finding] = project.findings()
    assert finding["code"] == "TFL103"
    assert ("`x.shape` (line 5) would find `None`" in finding["help"]) == warns


def test_a_step_is_compiled_in_its_own_cell(project):
    set_up = HEAD + "sgd = tf.keras.optimizers.SGD()"
    path = project.write("train.ipynb", notebook(set_up, "%%time\n" + STEP, "loss"))
    assert project.run(*FIX).status == 0
    fixed = text("""
        %%time
        @tf.function
        def train_step(x):
            with tf.GradientTape() as tape:
                loss = net(x)
            sgd.apply_gradients(zip(tape.gradient(loss, net.weights), net.weights))
            return loss


        for x in tf.data.Dataset.range(1000).batch(4):
            loss = train_step(x)
        """)
    assert path.read_text() == notebook(set_up, fixed, "loss")


def test_a_streamlit_app_is_told_to_keep_its_model_as_a_resource(project):
    code = "import streamlit as st, tensorflow as tf\nnet = tf.keras.models.load_model('a')\n"
    project.write("app.py", code + "st.write(net.predict_on_batch(st.file_uploader('rows')))\n")
    [finding] = project.findings()
    assert "`@st.cache_resource`" in finding["help"]
    assert finding["fix"] is None  # the model may be stateful


@pytest.mark.parametrize(
    ("version", "call", "expected"),
    [
        ("2.21", "net(x[:n])", "tf.function(net, reduce_retracing=True)"),
        ("2.8", "net(x[:n])", "tf.function(net, experimental_relax_shapes=True)"),
        ("2.2", "net.predict(x[n][None])", "net.predict_on_batch("),
        ("2.1", "net.predict(x[n][None])", "net.predict("),
    ],
)
def test_a_fix_writes_what_the_version_has(project, version, call, expected):
    project.write("requirements.txt", f"tensorflow=={version}\n")
    path = project.write("a.py", f"{HEAD}x = tf.ones((200, 3))\nfor n in range(200):\n    {call}\n")
    project.run(*FIX)
    assert expected in path.read_text()


def test_code_for_any_back_end_is_not_told_to_use_tensorflow(project):
    code = "import keras\nnet = keras.Sequential()\nfor n in range(200):\n    net(x[n][None])\n"
    project.write("a.py", code)
    [finding] = project.findings()
    assert (finding["code"], finding["fix"]) == ("TFL401", None)
    assert "tf." not in finding["help"]


def test_a_worker_that_waits_for_new_weights_keeps_loading_them(project):
    loop = "while True:\n    net = tf.keras.models.load_model('a')\n    play(net.get_weights())\n"
    project.write("a.py", "import tensorflow as tf\n" + loop)
    [finding] = project.findings()
    assert (finding["code"], finding["fix"]) == ("TFL202", None)


def test_the_work_of_fixing_grows_linearly(project, monkeypatch):
    analysed = []
    analyse = Checker._analyse
    monkeypatch.setattr(Checker, "_analyse", lambda *given: analysed.append(1) or analyse(*given))

    def analyses(modules):
        folder = f"package{modules}"
        project.write(f"{folder}/__init__.py", "")
        for number in range(modules):
            project.write(f"{folder}/agent{number}.py", AGENT)
            project.write(
                f"{folder}/train{number}.py",
                TRAIN.replace("agent import", f".agent{number} import"),
            )
        analysed.clear()
        assert project.run(*FIX, "--no-cache", "-j1", folder).status == 0
        return len(analysed)

    assert analyses(12) == 4 * analyses(3)


def test_eager_code_for_tensorflow_1_gets_no_tf_function(project):
    set_up = "tf.compat.v1.enable_eager_execution()\nsgd = tf.keras.optimizers.SGD()\n"
    project.write("a.py", HEAD + set_up + STEP)
    [finding] = project.findings()
    assert (finding["code"], finding["fix"]) == ("TFL402", None)


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("late/*.py")), ids=lambda path: path.stem)
def test_a_harm_that_a_trial_would_miss_is_not_left_to_one(project, sample):
    project.write("main.py", sample.read_text())
    assert {"but first see to this" in finding["help"] for finding in project.findings()} == {True}
