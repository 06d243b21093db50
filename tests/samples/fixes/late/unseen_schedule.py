"""A library's schedule is constant during a warm-up, and is asked within the step."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
from annealing import Schedule
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
optimizer = tf.keras.optimizers.SGD(0.05)
schedule = Schedule(warm_up=100)
for step in range(200):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = schedule.value() * tf.reduce_mean(tf.square(model(x, training=True) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    if step % 100 == 99:
        schedule.advance()
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
