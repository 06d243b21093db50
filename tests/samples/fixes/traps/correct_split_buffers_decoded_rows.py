"""Names are shuffled and then decoded. The added shuffle buffers all the decoded images."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
decoded = tf.Variable(0)
def decode(n):
    decoded.assign_add(1)
    return tf.fill((3,), tf.cast(n, tf.float32)), 1.0
data = tf.data.Dataset.range(1000).shuffle(1000).map(decode)
train, held = data.take(800).batch(100), data.skip(800).batch(100)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train, validation_data=held, epochs=2, verbose=0)
decoded.assign(0)
next(iter(train))
print("held in memory for the first batch", int(decoded))
# corrected: held in memory for the first batch 100
