"""On the PYTHONPATH, lets a public program run with no network: Keras's data sets are synthetic."""

import importlib.machinery
import sys
from unittest import mock

TRAIN_SIZE, TEST_SIZE = 6000, 2000  # as in run_offline.py


def images(shape, label_shape=()):
    """A noisy copy of one template for each class, so that there is something to learn."""
    import numpy as np

    draw = np.random.RandomState(0)
    templates = draw.randint(0, 200, (10, *shape))

    def split(size):
        labels = draw.randint(0, 10, size).astype("uint8")
        pictures = templates[labels] // 4 + draw.randint(0, 200, (size, *shape))
        return pictures.astype("uint8"), labels.reshape(size, *label_shape)

    return split(TRAIN_SIZE), split(TEST_SIZE)


def houses():
    import numpy as np

    draw = np.random.RandomState(0)
    rows = draw.normal(size=(506, 13))
    prices = rows @ draw.normal(size=13) + 20
    return (rows[:404], prices[:404]), (rows[404:], prices[404:])


DATA = {
    "mnist": lambda *_, **__: images((28, 28)),
    "fashion_mnist": lambda *_, **__: images((28, 28)),
    "cifar10": lambda *_, **__: images((32, 32, 3), (1,)),
    "boston_housing": lambda *_, **__: houses(),
}


class SyntheticData:
    def find_spec(self, name, path=None, target=None):
        package, _, last = name.rpartition(".")
        if package not in ("keras.datasets", "keras.src.datasets") or last not in DATA:
            return None
        return importlib.machinery.ModuleSpec(name, self)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.load_data = DATA[module.__name__.rpartition(".")[2]]


sys.meta_path.insert(0, SyntheticData())
sys.modules["wandb"] = mock.MagicMock()
