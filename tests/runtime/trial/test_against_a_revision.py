"""Edits by hand, each judged by real runs."""

import pytest

from tests.scratch import notebook

pytestmark = pytest.mark.tensorflow

SETUP = """\
import numpy as np
import tensorflow as tf

layers = tf.keras.layers
rows = np.random.default_rng().random((256, 3), "float32")
answers = rows.sum(1, keepdims=True)
model = tf.keras.Sequential(
    [
        tf.keras.Input((3,)),
        layers.Dense(300, "relu", name="hidden"),
        layers.Dropout(0.3),
        layers.Dense(1, name="last"),
    ]
)
"""
LOOP = (
    SETUP
    + """\
optimizer = tf.keras.optimizers.Adam(0.01)
average, mean = tf.Variable([0.0], name="average"), tf.keras.metrics.Mean()
history = []


def step(x, y):
    noise = tf.random.normal(tf.shape(x), stddev=0.1)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x + noise, training=True) - y))
    weights = model.trainable_variables
    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
    average.assign(0.9 * average + 0.1 * weights[-1])
    mean.update_state(loss)
    return loss


for epoch in range(100):
    for x, y in tf.data.Dataset.from_tensor_slices((rows, answers)).shuffle(256).batch(64):
        loss = step(x, y)
    print("loss", float(mean.result()))
    mean.reset_state()
"""
)
FIT = (
    SETUP
    + """\
model.compile("adam", "mse")
model.fit(rows, answers, batch_size=16, epochs=100, verbose=0)
"""
)
BY_HAND = """\
import tensorflow as tf

w, x = tf.Variable(tf.random.normal((3, 1))), tf.random.uniform((8, 3))


def step():
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(x @ w - 1))
    w.assign_sub(0.1 * tape.gradient(loss, w))


while True:
    step()
"""
SERVING = (
    SETUP
    + """\
for row in rows:
    answer = model.predict(row[None], verbose=0)
"""
)
COMPILE = "def step(", "@tf.function\ndef step("


@pytest.fixture
def against(project, commit, trial):
    def judge(source, *replacements, name="train.py", steps=10, wrap=str):
        project.write(name, wrap(source))
        commit()
        for old, new in replacements:
            assert old in source
            source = source.replace(old, new)
        project.write(name, wrap(source))
        outcome, report = trial("--against", "HEAD", "--steps", str(steps), name)
        assert outcome.status == ["same", "differs", "inconclusive"].index(report["verdict"])
        assert report["reason"] in outcome.out
        return report

    return judge


def test_a_compiled_step_draws_the_same_noise_and_dropout(against):
    report = against(LOOP, COMPILE)
    assert (report["verdict"], report["steps"], report["notes"]) == ("same", 10, [])
    assert report["within"] < 1e-5
    assert report["after"]["traces"] > report["before"]["traces"]
    assert 0 < report["after"]["seconds"] < report["before"]["seconds"]


def test_rounding_that_adam_blows_up_is_learnt_from_the_original(against, trial):
    """The gradient of a bias before a normalization is rounding alone."""
    source = LOOP.replace('"relu", name="hidden")', 'name="hidden"), layers.BatchNormalization()')
    source = source.replace("Dropout(0.3)", "ReLU()").replace("x + noise", "x").replace(*COMPILE)
    report = against(source, ("= step(x, y)", "= step(x[::-1], y[::-1])"), steps=6)
    assert (report["verdict"], report["steps"]) == ("same", 6)
    assert "noise" in trial.runs[2]


def test_a_slightly_other_learning_rate_differs_at_the_first_update(against):
    report = against(LOOP, ("Adam(0.01)", "Adam(0.0101)"), steps=4)
    assert (report["verdict"], report["update"]) == ("differs", 1)
    assert report["variable"].endswith(("kernel", "bias"))


def test_a_variable_that_no_optimizer_trains_is_compared(against):
    report = against(LOOP, COMPILE, ("0.9 * average", "0.5 * average"), steps=4)
    assert (report["verdict"], report["variable"], report["update"]) == ("differs", "average", 2)


def test_a_new_metric_is_no_difference(against):
    made = "history = []", "history = []\nrows_seen = tf.keras.metrics.Mean()"
    early = "average, mean =", "errors = tf.keras.metrics.Mean()\naverage, mean ="
    used = "    return loss", "    errors(2 * loss)\n    rows_seen(3 * loss)\n    return loss"
    report = against(LOOP, made, early, used, steps=6)
    assert (report["verdict"], len(report["notes"])) == ("same", 4)


def test_a_late_difference_is_placed_at_its_update(against):
    decay = "    mean.reset_state()\n    optimizer.learning_rate = 0.001\n"
    report = against(LOOP, ("    mean.reset_state()\n", decay), steps=6)
    assert (report["verdict"], report["update"]) == ("differs", 5)


def test_a_faster_program_that_trains_on_nothing_differs(against):
    report = against(FIT, ("epochs=100", "epochs=0"))
    assert report["reason"] == "differs: it makes 0 updates instead of 11 or more"


def test_fit_with_several_steps_in_a_call_is_the_same(against):
    report = against(FIT, ('"mse")', '"mse", steps_per_execution=4)'))
    assert (report["verdict"], report["steps"]) == ("same", 8)


def test_updates_without_an_optimizer_are_counted(against):
    report = against(BY_HAND, COMPILE)
    assert report["reason"].startswith("same weights after 10 updates")


def test_outputs_are_compared_where_nothing_trains(against):
    report = against(
        SERVING, ("predict(row[None], verbose=0)", "predict_on_batch(row[None])"), steps=5
    )
    assert report["reason"].startswith("same outputs in 5 model calls")


def test_dropout_that_is_left_on_changes_the_outputs(against):
    source = SERVING.replace("model.predict(row[None], verbose=0)", "model(row[None])")
    report = against(source, ("row[None])", "row[None], training=True)"))
    assert report["reason"].startswith("differs at model call 1: the model's output at train.py:")


def test_changed_lines_that_never_ran_are_not_called_the_same(against):
    late = "while True:\n    if w[0, 0] > 1e9:\n        w.assign(w * 0)\n"
    report = against(BY_HAND, COMPILE, ("while True:\n", late))
    assert report["verdict"] == "inconclusive"
    assert [each["line"] for each in report["not_tried"]] == [14, 15]
    assert "--steps" in report["remedy"]


def test_nor_are_those_of_a_module_that_git_does_not_know(project, commit, trial):
    project.write("train.py", BY_HAND)
    commit()
    project.write("schedule.py", "def adjust(w):\n    if w[0, 0] > 1e9:\n        w.assign(w * 0)\n")
    project.write("train.py", f"import schedule\n{BY_HAND}    schedule.adjust(w)\n")
    _, report = trial("--against", "HEAD", "--steps", "3", "train.py")
    assert report["verdict"] == "inconclusive"
    assert {each["path"] for each in report["not_tried"]} == {"schedule.py"}


@pytest.mark.parametrize(
    ("source", "edit", "reason"),
    [
        (LOOP, ("shuffle(256)", "shuffle(256).cache()"), "has cache after shuffle"),
        (LOOP, ("Adam(0.01)", "Adam(0.01, clipnorm=1e3)"), "has Adam(clipnorm=1000.0)"),
        (FIT, ("verbose=0", "callbacks=[tf.keras.callbacks.EarlyStopping()]"), "has EarlyStopping"),
    ],
    ids=["cache", "optimizer", "callback"],
)
def test_a_setting_that_acts_later_is_not_called_the_same(against, source, edit, reason):
    report = against(source, edit, steps=3)
    assert report["verdict"] == "inconclusive"
    assert reason in report["reason"]


def test_a_cache_is_the_same_once_a_second_pass_has_shown_it(against):
    report = against(LOOP, (".shuffle(256)", ".cache().shuffle(256)"), steps=7)
    assert report["verdict"] == "same"


def test_two_graphs_that_would_draw_the_same_numbers_are_not_called_the_same(against):
    draws = "class Noise:\n    def draw(self):\n        return tf.random.normal((8, 3))\n"
    draws += "a, b = Noise(), Noise()\n"
    source = BY_HAND.replace("w, x =", f"tf.random.set_seed(1)\n{draws}w, x =")
    source = source.replace("x @ w", "(a.draw() - b.draw()) @ w")
    report = against(source, ("def draw", "@tf.function\n    def draw"), steps=3)
    assert report["verdict"] == "inconclusive"
    assert "draws in `draw` and `draw` would repeat" in report["reason"]


def test_one_graph_that_is_traced_again_under_a_seed_is_the_same(against):
    source = BY_HAND.replace("w, x =", "tf.random.set_seed(1)\nw, x =")
    source = source.replace("x @ w", "tf.random.normal((rows, 3)) @ w").replace(
        "step():", "step(rows):"
    )
    source = source.replace("while True:\n    step()", "for rows in [4, 8] * 9:\n    step(rows)")
    assert against(source, COMPILE, steps=3)["verdict"] == "same"


def test_a_message_that_was_never_printed_is_only_noted(against):
    report = against(BY_HAND + "print('done')\n", COMPILE, ("'done'", "'finished'"))
    assert report["verdict"] == "same"
    assert report["notes"][0].startswith("not tried, as they never ran: train.py:15")


def test_a_program_that_does_not_repeat_itself_is_inconclusive(against):
    source = BY_HAND.replace("w, x =", "import time; tf.random.set_seed(time.time_ns())\nw, x =")
    report = against(source, COMPILE)
    assert report["verdict"] == "inconclusive"
    assert "does not repeat itself" in report["reason"]


def test_weights_that_become_nan_in_both_are_not_the_same(against):
    report = against(BY_HAND.replace("0.1 *", "1e30 *"), COMPILE)
    assert (report["verdict"], "not finite" in report["reason"]) == ("inconclusive", True)


def test_a_notebook_is_tried_too(against):
    def cells(source):
        return notebook("%matplotlib inline", *source.split("\n\n\n"))

    assert against(BY_HAND, COMPILE, name="train.ipynb", wrap=cells)["verdict"] == "same"


def test_the_revision_has_its_own_modules_and_settings(project, commit, trial):
    project.write("rate.txt", "0.1")
    project.write("old_name.py", "RATE = float(open('rate.txt').read())\n")
    source = "from old_name import RATE\n" + BY_HAND.replace("0.1 *", "RATE *")
    project.write("train.py", source)
    commit()
    project.git("mv", "old_name.py", "new_name.py")
    project.write("train.py", source.replace("old_name", "new_name"))
    project.write("rate.txt", "0.2")
    state = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
    _, report = trial("--against", "HEAD", "--steps", "3", "train.py")
    assert (report["verdict"], report["update"]) == ("differs", 1)
    assert state == {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}
