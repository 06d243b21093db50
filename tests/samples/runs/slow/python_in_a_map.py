import time
import numpy as np
import tensorflow as tf

def load(n):
    time.sleep(0.03)  # cause: input, and it gives the same result in every epoch
    return np.ones(4, "float32")

ds = tf.data.Dataset.range(100).map(lambda n: tf.numpy_function(load, [n], tf.float32))
step = tf.function(tf.reduce_sum)
for batch in ds.batch(2):
    step(batch)
