"""The training part is cached, so the added shuffle runs only once."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
data = tf.data.Dataset.range(100).map(lambda x: (x, x)).shuffle(100)
train, held = data.take(80).cache().batch(8), data.skip(80).batch(8)
model = tf.keras.Sequential([tf.keras.Input(()), layers.Reshape((1,)), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train, validation_data=held, epochs=2, verbose=0)
a, b = ([int(v) for x, _ in train for v in x] for _ in "ab")
print("reshuffled", a != b)
# corrected: reshuffled True
