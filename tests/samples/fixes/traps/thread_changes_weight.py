"""A timer thread lowers the weight that the step reads."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
import threading
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
weight = 1.0
started, done = threading.Event(), threading.Event()
def control():
    global weight
    started.wait()
    weight = 0.0
    done.set()
threading.Thread(target=control).start()
for step in range(60):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = weight * tf.reduce_mean(tf.square(model(x, training=True) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    if step == 10:
        started.set()
        done.wait()
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
