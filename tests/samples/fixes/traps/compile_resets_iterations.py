"""TFL205: the count of updates starts from nought with each `compile`."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
for step in range(200):
    model.compile("sgd", "mse")
    model.train_on_batch(X[:32], Y[:32])
print(int(model.optimizer.iterations))
