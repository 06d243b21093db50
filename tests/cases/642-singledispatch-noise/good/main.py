from functools import singledispatch
import numpy as np
import tensorflow as tf

@singledispatch
def perturb(x):
    return x + np.random.normal(size=np.shape(x))

@perturb.register(tf.Tensor)
def _(x):
    return x + tf.random.normal(tf.shape(x))

@tf.function
def walk(x):
    return 0.9 * perturb(x)

state = tf.zeros(8)
for step in range(1000):
    state = walk(state)
