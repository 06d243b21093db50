"""TFL102: a default argument is worked out anew by each definition."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
w = tf.Variable(1.0)
rates = [0.5]
for step in range(60):
    @tf.function
    def shrink(rate=rates[-1]):
        w.assign(w * (1 - rate))
    shrink()
    rates.append(rates[-1] / 2)
print(round(float(w), 4))
