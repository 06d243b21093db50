import functools
import tensorflow as tf

weights = tf.Variable(tf.zeros((784, 10)))
sgd = tf.keras.optimizers.SGD(0.1)

def objective(x, y):
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(y, x @ weights))

@tf.function
def descend(closure):
    with tf.GradientTape() as tape:
        value = closure()
    sgd.apply_gradients([(tape.gradient(value, weights), weights)])

def learn(x, y):
    descend(functools.partial(objective, x, y))  # expect: object-arg-retrace

for x, y in tf.data.Dataset.load("digits").batch(50, drop_remainder=True).repeat(10):
    learn(x, y)
