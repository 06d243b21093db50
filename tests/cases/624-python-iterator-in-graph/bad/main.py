import numpy as np
import tensorflow as tf

def windows(series):
    while True:
        at = np.random.randint(len(series) - 64)  # allow: frozen-random
        yield series[at:at + 64]

feed = windows(np.load("tides.npy").astype("float32"))
level = tf.Variable(0.0)

@tf.function
def step():
    window = next(feed)  # expect: traced-side-effect
    level.assign_add(0.01 * (tf.reduce_mean(window) - level))

for _ in range(5000):
    step()
