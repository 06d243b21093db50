"""The rows of a captured array are changed in place by a loop over it."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
weights = np.ones((640, 1), "float32")
for step in range(60):
    for part in np.array_split(weights, 4):
        part *= 0.9
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(X) - Y) * weights)
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
