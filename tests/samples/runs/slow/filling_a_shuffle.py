"""All of the wait comes before the first batch of an epoch."""
import time
import numpy as np
import tensorflow as tf

def rows():
    for _ in range(40):
        time.sleep(0.02)  # cause: input, `.cache()` after the `from_generator`
        yield np.ones(4, "float32"), np.ones(1, "float32")

ds = tf.data.Dataset.from_generator(rows, output_signature=(tf.TensorSpec([4]), tf.TensorSpec([1])))
model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(ds.shuffle(40).batch(8), epochs=5, verbose=0)
