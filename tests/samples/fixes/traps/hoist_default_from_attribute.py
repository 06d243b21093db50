"""TFL102: a default argument reads an attribute that the loop decays."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
class Config:
    def __init__(self):
        self.rate = 0.5
config, w = Config(), tf.Variable(1.0)
for step in range(60):
    @tf.function
    def shrink(rate=config.rate):
        w.assign(w * (1 - rate))
    shrink()
    config.rate /= 2
print(round(float(w), 4))
