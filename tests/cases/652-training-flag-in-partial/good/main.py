from functools import partial
import tensorflow as tf
from tensorflow.keras import layers

def make():
    return tf.keras.Sequential([tf.keras.Input((32,)), layers.Dense(64), layers.Dropout(0.3), layers.Dense(8)])

student, teacher = make(), make()
forward = partial(student, training=True)
optimizer = tf.keras.optimizers.Adam()

@tf.function
def step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(forward(x) - tf.stop_gradient(teacher(x))))
    optimizer.apply_gradients(zip(tape.gradient(loss, student.trainable_weights), student.trainable_weights))
    for slow, fast in zip(teacher.weights, student.weights):
        slow.assign(0.99 * slow + 0.01 * fast)

for x in tf.data.Dataset.load("views").batch(64).repeat(20):
    step(x)
