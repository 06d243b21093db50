"""A gradient reversal's backward function reads a weight that is ramped."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
state = {"ramp": 1.0}
@tf.custom_gradient
def scale(t):
    def backward(dy):
        return dy * state["ramp"]
    return tf.identity(t), backward
for step in range(60):
    state["ramp"] *= 0.8
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.keras.losses.mse(y, scale(model(x))))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
