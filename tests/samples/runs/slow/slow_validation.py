"""Two pipelines of one shape."""
import tensorflow as tf

def heavy(n):
    return tf.sort(tf.random.stateless_normal([240_000], [n, 0]))[:4], [1.0]

train = tf.data.Dataset.range(16).map(lambda n: (tf.fill([4], tf.cast(n, tf.float32)), [1.0]))
held_out = tf.data.Dataset.range(48).map(heavy)  # cause: input, `.cache()`
model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train.batch(4), validation_data=held_out.batch(4), epochs=5, verbose=0)
