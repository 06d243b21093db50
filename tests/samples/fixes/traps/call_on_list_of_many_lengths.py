"""TFL401: each call has a new length, and a layer reads it."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
class Pool(layers.Layer):
    def call(self, x):
        return tf.reduce_sum(x, 1) / x.shape[1]
model = tf.keras.Sequential([Pool(), layers.Dense(1)])
texts = [np.random.rand(1, 2 + i, 3).astype("float32") for i in range(60)]
for x in texts:
    out = model(x)
print(round(float(out[0, 0]), 3))
