import tensorflow as tf

def augment(n):
    return tf.reduce_mean(tf.sort(tf.random.normal((300, 300))))

ds = tf.data.Dataset.range(160).map(lambda n: n + 1)
ds = ds.map(augment, num_parallel_calls=2)  # cause: input, could change what is learned
step = tf.function(tf.reduce_sum)
for batch in ds.batch(8).prefetch(1):
    step(batch)
