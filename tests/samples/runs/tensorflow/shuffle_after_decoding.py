import time

import numpy as np
import tensorflow as tf

total = tf.function(tf.reduce_sum)
images = tf.data.Dataset.range(900).map(lambda n: tf.fill((256, 256), tf.cast(n, tf.float32)))
images = images.shuffle(400)  # bounded: shuffle 100
for image in images.take(100):
    total(image)
    time.sleep(0.003)
