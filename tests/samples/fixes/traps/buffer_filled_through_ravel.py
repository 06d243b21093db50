"""The targets of a full-batch step are refreshed through `ravel()`."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
targets = np.zeros((640, 1), "float32")
flat = targets.ravel()
for step in range(60):
    flat[:] = step / 100
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(X) - targets))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
