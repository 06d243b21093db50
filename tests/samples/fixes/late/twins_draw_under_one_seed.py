"""Twin critics, each trained on its own noisy copy of the batch. Their gap is the uncertainty."""
import tensorflow as tf

tf.random.set_seed(1)
first = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1, kernel_initializer="zeros")])
second = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1, kernel_initializer="zeros")])
first_optimizer, second_optimizer = tf.keras.optimizers.SGD(0.01), tf.keras.optimizers.SGD(0.01)
data = tf.data.Dataset.from_tensor_slices((tf.ones((80, 4)), tf.ones((80, 1)))).batch(8)


def train_first(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((first(x + tf.random.normal(tf.shape(x)), training=True) - y) ** 2)
    first_optimizer.apply_gradients(zip(tape.gradient(loss, first.trainable_variables), first.trainable_variables))


def train_second(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((second(x + tf.random.normal(tf.shape(x)), training=True) - y) ** 2)
    second_optimizer.apply_gradients(zip(tape.gradient(loss, second.trainable_variables), second.trainable_variables))


for epoch in range(2):
    for x, y in data:
        train_first(x, y)
        train_second(x, y)
print("gap", abs(first.get_weights()[0] - second.get_weights()[0]).sum())
