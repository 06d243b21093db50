"""The name of the buffer's size is used again, for a fraction, before the split."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
size = 100
data = tf.data.Dataset.range(100).map(lambda x: (x, x)).shuffle(size)
size = 0.8
train, held = data.take(int(100 * size)).batch(8), data.skip(int(100 * size)).batch(8)
model = tf.keras.Sequential([tf.keras.Input(()), layers.Reshape((1,)), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train, validation_data=held, epochs=2, verbose=0)
a, b = ({int(v) for x, _ in d for v in x} for d in (train, held))
print("overlap", len(a & b))
# corrected: overlap 0
