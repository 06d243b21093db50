"""TFL401: an activation that is set beforehand keeps what it saw in a list."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
seen = []
def record(t):
    seen.append(t)
    return t
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8), layers.Dense(1)])
model.layers[0].activation = record
for step in range(60):
    out = model(X[step : step + 1])
print(len(seen))
