"""TFL401: the program reads the mask that Keras hangs on the output."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
embed = tf.keras.Sequential([tf.keras.Input((4,), dtype="int32"), layers.Embedding(9, 3, mask_zero=True)])
total = 0
for step in range(200):
    out = embed(np.array([[1 + step % 8, 2, 0, 0]]))
    total += int(np.sum(out._keras_mask))
print(total)
