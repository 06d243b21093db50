"""A weight's own regularizer has a strength that is annealed."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
class Pull(tf.keras.regularizers.Regularizer):
    def __init__(self):
        self.strength = 0.0
    def __call__(self, w):
        return self.strength * tf.reduce_sum(tf.square(w))
pull = Pull()
class Linear(layers.Layer):
    def build(self, shape):
        self.w = self.add_weight(shape=(3, 1), regularizer=pull)
    def call(self, x):
        return tf.matmul(x, self.w)
model = tf.keras.Sequential([tf.keras.Input((3,)), Linear()])
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(60):
    pull.strength += 0.02
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - y)) + tf.add_n(model.losses)
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
