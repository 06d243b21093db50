"""Fixes for what reaches `compile` and `fit`. Each corrects all of its fault, or is not made."""

import pytest

HEAD = """\
import keras, numpy as np
from sklearn.preprocessing import MinMaxScaler
x, y, held = np.load("x"), np.load("y"), np.load("held")
net = keras.Sequential([keras.layers.Dense(3)])
load, scaler = keras.utils.image_dataset_from_directory, MinMaxScaler()
"""
LOSS = 'net.compile("adam", keras.losses.CategoricalCrossentropy({}))\n'
WATCH = """\
net.compile("adam", "mse", metrics=["accuracy"])
net.fit(x, y, validation_split=0.1, callbacks=[keras.callbacks.{}])
"""
SUBSETS = """\
train = load("d", validation_split=0.2, subset="training", seed=1)
net.fit(train, validation_data=load("d", validation_split={}, subset="validation", seed={}))
"""
SCALE = "net.fit(scaler.fit_transform(x), y)\nnet.predict({}(held))\n"


def corrected(project, code):
    project.write("requirements.txt", "tensorflow==2.12.0\n")
    path = project.write("train.py", HEAD + code)
    assert len(project.findings()) == 1
    project.run("--fix", "--unsafe-fixes")
    assert path.read_text() == HEAD + code
    project.run("--fix", "--correcting-fixes")
    return path.read_text().removeprefix(HEAD)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (LOSS.format(""), LOSS.format("from_logits=True")),
        (LOSS.format("from_logits=False"), LOSS.format("from_logits=True")),
        (
            WATCH.format('EarlyStopping(monitor="val_acc")'),
            WATCH.format('EarlyStopping(monitor="val_accuracy")'),
        ),
        (
            WATCH.format('EarlyStopping(monitor="val_loss", mode="max")'),
            WATCH.format('EarlyStopping(monitor="val_loss", mode="min")'),
        ),
        (SUBSETS.format(0.2, 2), SUBSETS.format(0.2, 1)),
        (SCALE.format("scaler.fit_transform"), SCALE.format("scaler.transform")),
    ],
)
def test_the_one_right_edit_is_made_on_request(project, before, after):
    assert corrected(project, before) == after
    assert project.findings() == []


@pytest.mark.parametrize(
    "code",
    [
        'net.compile("adam", "categorical_crossentropy")\n',
        "shared = keras.losses.CategoricalCrossentropy()\nnet.compile('adam', shared)\n",
        "def prepare(net):\n    " + LOSS.format("") + "prepare(net)\nprepare(keras.Model())\n",
        WATCH.format('ModelCheckpoint("{val_acc}.h5", monitor="val_acc", save_best_only=True)'),
        WATCH.format('EarlyStopping(monitor="val_acc", mode="min")'),
        WATCH.format('EarlyStopping(monitor="val_f1")'),
        WATCH.format('EarlyStopping(monitor="val_loss", mode="max", baseline=0.0)'),
        SUBSETS.format(0.3, 2),
        SCALE.format("MinMaxScaler().fit_transform"),
    ],
)
def test_no_edit_is_made_that_would_not_correct_it_whole(project, code):
    assert corrected(project, code) == code
