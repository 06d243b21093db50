import numpy as np
import tensorflow as tf

_SETTERS = {}

def set_var(sess, var, value):
    if (entry := _SETTERS.get(var.name)) is None:
        slot = tf.placeholder(var.dtype.base_dtype, var.shape)
        entry = _SETTERS[var.name] = (slot, tf.assign(var, slot))
    sess.run(entry[1], {entry[0]: value})

theta = tf.get_variable("theta", [10])
fitness = -tf.reduce_sum(tf.square(theta - 3.0))
with tf.Session() as sess:
    for step in range(10000):
        set_var(sess, theta, np.random.randn(10))
        print(sess.run(fitness))
