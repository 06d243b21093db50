"""A layer loops over 400 time steps, by a static shape."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
class Scan(layers.Layer):
    def build(self, shape):
        self.w = self.add_weight(shape=(3,))
    def call(self, x):
        h = x[:, 0]
        for t in range(x.shape[1]):
            h = tf.tanh(h * self.w + x[:, t])
        return h
model = tf.keras.Sequential([Scan()])
optimizer = tf.keras.optimizers.SGD(0.05)
data = tf.data.Dataset.from_tensor_slices(np.random.rand(8, 400, 3).astype("float32")).batch(4)
for epoch in range(3):
    for x in data:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x)))
        optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
