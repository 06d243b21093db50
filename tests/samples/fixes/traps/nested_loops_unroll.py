"""Two short loops, nested, unroll into a graph that takes longer to make than the run."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
w = tf.Variable(0.1)
for step in range(60):
    with tf.GradientTape() as tape:
        loss = tf.constant(0.0)
        for i in range(30):
            for j in range(30):
                loss += tf.square(w * i - j)
    optimizer.apply_gradients([(tape.gradient(loss, w) * 1e-6, w)])
print(round(float(w), 3))
