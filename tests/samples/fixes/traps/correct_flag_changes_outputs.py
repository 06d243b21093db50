"""With `training=True` the model gives a second output."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.body, self.drop, self.head, self.aux = layers.Dense(8), layers.Dropout(0.1), layers.Dense(1), layers.Dense(2)
    def call(self, x, training=False):
        h = self.drop(self.body(x), training=training)
        if training:
            return self.head(h), self.aux(h)
        return self.head(h)
model = Net()
optimizer = tf.keras.optimizers.SGD(0.05)
for step in range(20):
    x, y = X[step % 20 :: 20], Y[step % 20 :: 20]
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x) - y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
print("ran")
# corrected: ran
