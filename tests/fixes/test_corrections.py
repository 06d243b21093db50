"""Fixes for wrong training. They change results, so they have a flag of their own."""

import pytest

HEAD = """\
import tensorflow as tf
net = tf.keras.Sequential([tf.keras.layers.Dropout(0.5), tf.keras.layers.Dense(1)])
adam = tf.keras.optimizers.Adam()
data = tf.data.Dataset.range(100)
"""
STEP = """\
@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = {}
    adam.apply_gradients(zip(tape.gradient(loss, net.trainable_weights), net.trainable_weights))
step(tf.ones((1, 1)))
"""
SPLIT = "data = data.shuffle({})\nnet.fit(data.take(80), validation_data=data.skip(80))\n"
WHOLE_SPLIT = SPLIT.format("100, reshuffle_each_iteration=False").replace(
    "0), v", "0).shuffle(100), v"
)


@pytest.mark.parametrize(
    ("version", "before", "after"),
    [
        ("2.21", SPLIT.format("100"), WHOLE_SPLIT),
        ("2.21", "data.shuffle(9)\nnet.fit(data)\n", "data = data.shuffle(9)\nnet.fit(data)\n"),
        ("2.21", STEP.format("net(x)"), STEP.format("net(x, training=True)")),
        ("2.21", "adam.lr = 0.1\n", "adam.learning_rate = 0.1\n"),
        ("2.12", "tf.optimizers.SGD(lr=0.1)\n", "tf.optimizers.SGD(learning_rate=0.1)\n"),
    ],
)
def test_a_correction_is_made_only_on_request(project, version, before, after):
    project.write("requirements.txt", f"tensorflow=={version}\n")
    path = project.write("train.py", HEAD + before)
    [finding] = project.findings()
    assert finding["fix"]["changes_results"]
    assert "--correcting-fixes corrects 1" in project.run("--fix", "--unsafe-fixes").err
    assert path.read_text() == HEAD + before
    assert project.run("--fix", "--correcting-fixes").status == 0
    assert path.read_text() == HEAD + after


@pytest.mark.parametrize(
    "code",
    [
        "data = tf.data.Dataset.list_files('*')\n" + SPLIT.format("100"),
        "tf.compat.v1.disable_eager_execution()\n" + SPLIT.format("100"),
        "data = data.shuffle(9).batch(2)\nnet.fit(data.take(8), validation_data=data.skip(8))\n",
        SPLIT.format("100") + "net.fit(data)\n",
        "def prepare():\n    data.shuffle(2)\n",
        "data.repeat()\nnet.fit(data)\n",
        "data.take(9)\nnet.fit(data)\nnet.evaluate(data.skip(9))\n",
        "data.shuffle(9)\nnet.fit(data.take(80), validation_data=data.skip(80))\n",
        "data.shuffle(9)\nnet.fit(data)\nnet.predict(data)\n",
        "other = data\ndata.shuffle(9)\nnet.fit(other)\n",
        "batches = data.batch(2)\ndata.shuffle(9)\nnet.fit(batches)\n",
        "for part in [data]:\n    part.shuffle(9)\nnet.fit(data)\n",
        "def mix(part):\n    part.shuffle(9)\nmix(data)\nnet.fit(data)\n",
        STEP.format("net(x) - tf.stop_gradient(net(x + 1))"),
        "adam.lr = 0.1\nprint(adam.lr)\n",
        "sgd = tf.optimizers.SGD(tf.optimizers.schedules.CosineDecay(1, 9))\nsgd.lr = 1\n",
        "def forward(x):\n    return net(x)\n"
        + STEP.format("forward(x)")
        + "forward(tf.ones(1))\n",
    ],
)
def test_there_is_no_correction_where_it_would_not_be_enough_or_would_break(project, code):
    project.write("requirements.txt", "tensorflow==2.21\n")
    project.write("train.py", HEAD + code)
    [finding] = project.findings()
    assert finding["fix"] is None
    assert "internal error" not in finding["help"]
