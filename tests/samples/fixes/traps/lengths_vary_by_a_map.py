"""Each batch is trimmed to its own length by a `map`, and the step reads the shape."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input((None, 1)), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
data = tf.data.Dataset.range(2, 122).batch(2).map(lambda n: tf.ones((2, tf.reduce_max(n), 1)))
for epoch in range(1):
    for x in data:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(model(x) - 1.0)) / x.shape[1] / 2
        optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
