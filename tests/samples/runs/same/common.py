"""What the programs here share. Each prints results that `run` must leave as they are."""
import numpy as np
import tensorflow as tf

keras = tf.keras
keras.utils.set_random_seed(0)
x, y = np.random.rand(16, 4).astype("float32"), np.random.rand(16, 1).astype("float32")


def small(optimizer="adam"):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3), keras.layers.Dense(1)])
    model.compile(optimizer, "mse")
    return model


def show(name, action):
    """An error is a result too: what one Keras cannot do, it must refuse in the same way."""
    try:
        result = action()
    except Exception as error:
        result = type(error).__name__
    print(name, result)


def digest(model):
    return [float(np.sum(weight)) for weight in model.get_weights()]
