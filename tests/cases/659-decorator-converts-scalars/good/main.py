import functools
import tensorflow as tf

def graph_op(fn):
    traced = tf.function(fn)

    @functools.wraps(fn)
    def wrapper(*args):
        return traced(*[tf.convert_to_tensor(a, tf.float32) for a in args])
    return wrapper

@graph_op
def denoise(x, t):
    return x * tf.cos(t / 1000.0) + 0.01 * tf.sin(x)

x = tf.ones((4, 32))
for t in reversed(range(1000)):
    x = denoise(x, t)
