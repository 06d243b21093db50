"""A model's last `Lambda` gives float64, and meets float64 labels."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
Y = Y.astype("float64")
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(1), layers.Lambda(lambda t: tf.cast(t, tf.float64))])
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(60):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
