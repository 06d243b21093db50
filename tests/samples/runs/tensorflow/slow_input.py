import time

import numpy as np
import tensorflow as tf


def decode(n):
    time.sleep(0.01)
    return np.float32(n)


total = tf.function(tf.reduce_sum)
numbers = tf.data.Dataset.range(100).map(lambda n: tf.numpy_function(decode, [n], tf.float32))
for number in numbers:  # waits
    total(number)
