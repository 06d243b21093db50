"""TFL401: a mask goes on by way of `layers.concatenate`."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
embed = tf.keras.Sequential([tf.keras.Input((4,), dtype="int32"), layers.Embedding(9, 3, mask_zero=True)])
pool = layers.GlobalAveragePooling1D()
for step in range(200):
    outputs = [embed(np.array([[1 + step % 8, 2, 0, 0]]))]
    total = pool(layers.concatenate(outputs + outputs))
print(round(float(tf.reduce_sum(total)), 4))
