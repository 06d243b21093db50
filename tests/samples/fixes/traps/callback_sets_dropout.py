"""A Keras callback, driven by the custom loop, raises a dropout rate."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dropout(0.01, name="drop"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
class Raise(tf.keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        self.model.layers[1].rate = 0.01 if epoch < 30 else 0.9
callbacks = tf.keras.callbacks.CallbackList([Raise()], model=model)
for step in range(60):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    callbacks.on_epoch_end(step)
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
