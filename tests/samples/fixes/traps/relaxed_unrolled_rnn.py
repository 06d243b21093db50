"""Lengths vary, and an unrolled RNN needs the static one."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.rnn = layers.SimpleRNN(2, unroll=True)
    def call(self, x):
        return self.rnn(x)
model = Net()
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(60):
    x = np.random.rand(2, 2 + step % 3, 2).astype("float32")
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x) - 1.0))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
