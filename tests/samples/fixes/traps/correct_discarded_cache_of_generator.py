"""The dropped `cache()` is on a generator that draws new data for each epoch."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
def rows():
    for _ in range(4):
        x = np.random.rand(8, 3)
        yield x, x.sum(1)
data = tf.data.Dataset.from_generator(rows, output_signature=(tf.TensorSpec((8, 3)), tf.TensorSpec((8,))))
data.cache()
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(data, epochs=2, verbose=0)
a, b = ([float(y[0]) for _, y in data] for _ in "ab")
print("fresh data", a != b)
# corrected: fresh data True
