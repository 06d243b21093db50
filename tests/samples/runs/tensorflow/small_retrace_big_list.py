import time

import numpy as np
import tensorflow as tf

decay = tf.function(lambda step: tf.exp(-tf.cast(step, tf.float32)))
frames = []
for step in range(300):
    if step % 15 == 0:
        decay(step)  # cause: retraces
    frames.append(np.ones(2**16))  # cause: container 150
    time.sleep(0.002)
