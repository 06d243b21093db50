import time

import numpy as np
import tensorflow as tf

total = tf.function(tf.reduce_sum)
images = tf.data.Dataset.range(8000).map(lambda n: tf.fill((128, 128), tf.cast(n, tf.float32)))
batches = images.batch(8).cache()  # bounded: cache 500
for batch in batches.take(200):
    total(batch)
    time.sleep(0.003)
