"""What the queries make of a model, apart from any rule."""

import pytest

from tests.analysis.evaluated import evaluated
from tf_leak_lint._libraries.keras.events import Fits
from tf_leak_lint._queries.fitting.models import ModelDescription

PRELUDE = "import keras, tensorflow as tf\nL = keras.layers\n"


@pytest.fixture
def describe(tmp_path):
    def of(code, **others):
        files = {f"{name}.py": PRELUDE + text for name, text in others.items()}
        program = evaluated(tmp_path, {"main.py": f"{PRELUDE}{code}\nmodel.fit(x, y)\n", **files})
        fit = program.events(Fits)[-1]
        return ModelDescription(program, fit.subject, fit)

    return of


OUTPUTS = {
    "model = keras.Sequential([keras.Input((4,)), L.Dense(3, 'softmax')])": [(3, "softmax", 2)],
    "model = keras.Sequential()\nmodel.add(L.Dense(1))\nmodel.add(L.Activation('sigmoid'))": [
        (1, "sigmoid", None)
    ],
    "x = keras.Input((8, 8, 3))\nmodel = keras.Model(x, [L.Conv2D(2, 1)(x), "
    "tf.nn.softmax(L.Dense(5)(L.Flatten()(x)))])": [(2, "linear", 4), (5, "softmax", 2)],
    "class Net(keras.Model):\n def __init__(self):\n  self.head = L.Dense(7, tf.nn.relu)\n"
    " def call(self, x):\n  return self.head(x)\nmodel = Net()": [(7, "relu", None)],
    "model = keras.applications.ResNet50(weights=None, classes=2)": [(2, "softmax", 2)],
    "model = keras.Sequential([L.TimeDistributed(L.Dense(2, 'tanh')), L.Dropout(0.1)])": [
        (2, "tanh", None)
    ],
    "model = keras.Sequential()\nif a:\n model.add(L.Dense(1, 'sigmoid'))\n"
    "else:\n model.add(L.Dense(1))": [(1, None, None)],
    "model = keras.Sequential([L.Dense(2)])\nif a:\n model.add(L.Softmax())": [(2, None, None)],
    "model = keras.Sequential([L.Dense(2)])\nmodel.pop()": None,
    "model = keras.Sequential([L.Dense(2)])\nadd_head(model)": None,
    "model = keras.Sequential([L.Dense(2), unknown()])": None,
    "model = keras.saving.load_model('m.keras')": None,
}


@pytest.mark.parametrize("code", OUTPUTS)
def test_each_output_has_units_an_activation_and_a_rank(code, describe):
    outputs = describe(code).outputs
    assert (outputs and [output[:3] for output in outputs]) == OUTPUTS[code]


def test_a_model_that_another_file_builds_when_it_is_imported(describe):
    other = "model = keras.Sequential()\nmodel.add(L.Dense(4, 'softmax', input_dim=2))\n"
    (output,) = describe("from other import model", other=other).outputs
    assert (*output[:3], output.site.unit.path.name) == (4, "softmax", 2, "other.py")


def test_layers_come_in_order_with_their_penalties_and_what_is_frozen(describe):
    model = describe(
        "base = keras.applications.VGG16(include_top=False)\nbase.trainable = False\n"
        "model = keras.Sequential([base, L.Flatten(), L.Dense(1, kernel_regularizer='l2')])"
    )
    assert [layer.class_name for layer in model.layers] == ["VGG16", "Flatten", "Dense"]
    assert [layer.class_name for layer in model.regularized(10**9)] == ["Dense"]
    assert [layer.class_name for layer in model.frozen(10**9)] == ["VGG16"]


@pytest.mark.parametrize(
    ("layers", "parameters", "multiplications"),
    [
        ("keras.Input((4,)), L.Dense(24), L.Dense(2)", 144, 144),
        (
            "keras.Input((28, 28, 1)), L.Conv2D(8, 3), L.MaxPool2D(), L.Flatten(), L.Dense(10)",
            72 + 14 * 14 * 8 * 10,
            72 * 28 * 28 + 14 * 14 * 8 * 10,
        ),
        ("keras.applications.ResNet50()", 24e6, 4e9),
    ],
)
def test_the_size_counts_weights_and_products(layers, parameters, multiplications, describe):
    size = describe(f"model = keras.Sequential([{layers}])").size
    assert size[:2] == (parameters, multiplications)


def test_a_loaded_model_has_no_size(describe):
    assert describe("model = keras.saving.load_model('m.keras')").size is None
