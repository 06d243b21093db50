"""A GAN's critic is pretrained by `fit`, then frozen for the combined model, and still fitted."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(X[:100], Y[:100], verbose=0)
model.trainable = False
for step in range(200):
    model.fit(X[step : step + 8], Y[step : step + 8], verbose=0)
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
