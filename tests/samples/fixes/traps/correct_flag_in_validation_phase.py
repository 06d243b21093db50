"""One tape serves both phases, and only the update is left out for validation."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8), layers.Dropout(0.5), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
parts = {"train": (X[:320], Y[:320]), "val": (X[320:], Y[320:])}
for epoch in range(20):
    for phase, (x, y) in parts.items():
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x) - y))
        if phase == "train":
            optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print("validation is exact", bool(np.isclose(loss, np.mean((model(x) - y) ** 2))))
# corrected: validation is exact True
