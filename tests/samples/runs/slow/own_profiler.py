"""It starts its profiler while ours is on."""
import glob, time
import tensorflow as tf

def load(n):
    time.sleep(0.05)  # cause: input, epoch
    return n

step = tf.function(tf.square)
for n in tf.data.Dataset.range(50).map(lambda n: tf.numpy_function(load, [n], tf.int64)):
    step(n)
    if n % 4 == 3:
        with tf.profiler.experimental.Profile(f"own/{n}"):
            step(n)
assert len(glob.glob("own/*/plugins/profile/*/*.xplane.pb")) == 12
