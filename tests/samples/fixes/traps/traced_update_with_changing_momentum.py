"""TFL101: each retrace picked up the optimizer's new momentum; the function runs no layer."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
w = tf.Variable(1.0)
optimizer = tf.keras.optimizers.SGD(0.01, momentum=0.1)
@tf.function
def update(target):
    with tf.GradientTape() as tape:
        loss = tf.square(w - target)
    optimizer.apply_gradients([(tape.gradient(loss, w), w)])
for step in range(60):
    optimizer.momentum = min(0.9, 0.1 + step / 20)
    update(step * 0.1)
print(round(float(w), 3))
