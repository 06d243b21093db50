import tensorflow.compat.v1 as tf

weight = tf.Variable(0.0)
with tf.Session() as session:
    for step in range(100_000):
        session.run(tf.assign(weight, step))
