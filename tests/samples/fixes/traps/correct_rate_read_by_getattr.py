"""The old name is read back by `getattr`."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
optimizer = tf.keras.optimizers.SGD(0.1)
for epoch in range(3):
    optimizer.lr = getattr(optimizer, "lr", 0.1) / 2
print(round(float(optimizer.learning_rate), 4), round(float(getattr(optimizer, "lr")), 4))
