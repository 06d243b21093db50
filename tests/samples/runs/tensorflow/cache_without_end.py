import time

import numpy as np
import tensorflow as tf

total = tf.function(tf.reduce_sum)
images = tf.data.Dataset.range(10).repeat().map(lambda n: tf.fill((256, 256), tf.cast(n, tf.float32)))
images = images.cache()  # cause: cache
for image in images.take(400):
    total(image)
    time.sleep(0.003)
