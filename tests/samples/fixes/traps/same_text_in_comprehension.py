"""`tasks[i]` is written for the loop's `i` and for a comprehension's."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
tasks = X.reshape(20, 32, 3)
for epoch in range(10):
    for i in range(20):
        with tf.GradientTape() as tape:
            own = tf.reduce_mean(model(tasks[i]))
            first_three = sum([tf.reduce_mean(model(tasks[i])) for i in range(3)]) / 3
            loss = tf.square(own - first_three - 1.0)
        optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
