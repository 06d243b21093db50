"""A subclass of Dropout raises its own rate after a warm-up; the labels go through a Keras loss."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
class Scheduled(layers.Dropout):
    def advance(self, step):
        self.rate = 0.01 if step < 30 else 0.9
drop = Scheduled(0.01)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), drop, layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(60):
    drop.advance(step)
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.keras.losses.mse(y, model(x, training=True)))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
