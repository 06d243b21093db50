"""TFL205: the loss is read from settings that change."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
settings = {"loss": "mse"}
for step in range(200):
    model.compile("sgd", settings["loss"])
    model.train_on_batch(X[:32], Y[:32])
    if step == 2:
        settings.update({"loss": "mae"})
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
