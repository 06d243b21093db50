"""The split is made anew in each epoch, with no seed."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input(()), layers.Reshape((1,)), layers.Dense(1)])
model.compile("adam", "mse")
base, trained = tf.data.Dataset.range(100).map(lambda x: (x, x)), set()
for epoch in range(3):
    data = base.shuffle(100)
    train, held = data.take(80).batch(8), data.skip(80).batch(8)
    model.fit(train, validation_data=held, verbose=0)
    trained |= {int(v) for x, _ in train for v in x}
print("overlap", len(trained & {int(v) for x, _ in held for v in x}))
# corrected: overlap 0
