"""A variable's constraint reads a pruning mask that changes."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
state = {"limit": 1.0}
class Linear(layers.Layer):
    def build(self, shape):
        self.w = self.add_weight(shape=(3, 1), constraint=lambda w: tf.clip_by_value(w, -state["limit"], state["limit"]))
    def call(self, x):
        return tf.matmul(x, self.w)
model = tf.keras.Sequential([tf.keras.Input((3,)), Linear()])
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(60):
    state["limit"] *= 0.95
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.keras.losses.mse(y, model(x)))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
