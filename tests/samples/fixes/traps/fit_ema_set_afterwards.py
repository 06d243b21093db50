"""The optimizer's moving average is switched on by an attribute."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
optimizer.use_ema = True
model.compile(optimizer, "mse")
for step in range(200):
    model.fit(X[step : step + 8], Y[step : step + 8], verbose=0)
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
