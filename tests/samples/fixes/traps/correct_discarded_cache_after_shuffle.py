"""The dropped `cache()` comes after a shuffle."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
data = tf.data.Dataset.from_tensor_slices((X, Y)).shuffle(640).batch(320)
data.cache()
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(data, epochs=2, verbose=0)
a, b = ([float(y[0, 0]) for _, y in data] for _ in "ab")
print("reshuffled", a != b)
# corrected: reshuffled True
