import time

import numpy as np
import tensorflow as tf

total = tf.function(
    lambda x: tf.reduce_sum(x * x), input_signature=[tf.TensorSpec([None])], jit_compile=True
)
for length in range(1, 21):
    total(tf.ones(length))  # cause: xla
