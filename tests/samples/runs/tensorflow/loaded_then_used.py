import time

import numpy as np
import tensorflow as tf

total = tf.function(tf.reduce_sum)
images = []
for name in range(200):
    images.append(np.ones(2**15))  # bounded: data 50
    time.sleep(0.003)
for image in images:
    total(image)
    time.sleep(0.002)
