"""The dropped shuffle stands before the windows of a series are cut."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
data = tf.data.Dataset.range(100)
data.shuffle(100)
train = data.window(4, shift=1, drop_remainder=True).flat_map(lambda w: w.batch(4)).map(lambda w: (w[:3], w[3])).batch(8)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train, verbose=0)
print("in order", all((x[:, 2] + 1 == y).all() for x, y in train.as_numpy_iterator()))
# corrected: in order True
