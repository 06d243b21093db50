"""A metric object is read after `fit`, which covers all the batches."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
error = tf.keras.metrics.MeanAbsoluteError()
model.compile("sgd", "mse", metrics=[error])
for step in range(200):
    x, y = X[step : step + 65], Y[step : step + 65]
    model.fit(x, y, shuffle=False, verbose=0)
print(round(float(error.result()), 3))
