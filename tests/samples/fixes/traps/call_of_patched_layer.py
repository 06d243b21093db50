"""TFL401: a layer's `call` is wrapped beforehand, to record its outputs."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
seen = []
plain = model.layers[0].call
def recording(inputs, *args, **options):
    out = plain(inputs)
    seen.append(out)
    return out
model.layers[0].call = recording
for step in range(60):
    out = model(X[step : step + 1])
print(len(seen))
