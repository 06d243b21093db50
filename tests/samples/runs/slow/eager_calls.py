import tensorflow as tf

model = tf.keras.Sequential([tf.keras.Input((4,)), *(tf.keras.layers.Dense(4) for _ in range(10))])
state = tf.ones((1, 4))
for step in range(100):
    state = model(state)  # cause: eager, tf.function
