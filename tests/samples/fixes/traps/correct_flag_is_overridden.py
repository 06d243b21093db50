"""The model's `call` ands the flag with a field that is never set."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.is_training = False
        self.drop, self.head = layers.Dropout(0.5), layers.Dense(1)
    def call(self, x, training=False):
        training = training and self.is_training
        return self.head(self.drop(x, training=training))
model = Net()
optimizer, losses = tf.keras.optimizers.SGD(0.0), set()
for step in range(20):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(X) - Y))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    losses.add(float(loss))
print("dropout", len(losses) > 1)
# corrected: dropout True
