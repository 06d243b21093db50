"""A Keras callback, driven by the custom loop, lowers the weight."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
state = {"weight": 1.0}
callbacks = tf.keras.callbacks.CallbackList([tf.keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: state.update(weight=0.9**epoch))], model=model)
for step in range(60):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = state["weight"] * tf.reduce_mean(tf.square(model(x, training=True) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    callbacks.on_epoch_end(step)
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
