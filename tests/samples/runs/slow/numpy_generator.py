import time
import numpy as np
import tensorflow as tf

def batches():
    for _ in range(40):
        time.sleep(0.05)  # cause: own, Make this line cheaper
        yield np.ones(4, "float32")

step = tf.function(tf.reduce_sum)
for batch in batches():
    step(batch)
