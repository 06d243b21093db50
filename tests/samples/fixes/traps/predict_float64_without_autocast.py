"""`predict` casts float64 for a model that does not cast by itself."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
class Scale(tf.keras.Model):
    def __init__(self):
        super().__init__(autocast=False)
        self.w = self.add_weight(shape=(3, 1))
    def call(self, x):
        return tf.matmul(x, self.w)
model = Scale()
for step in range(200):
    out = model.predict(np.random.rand(1, 3), verbose=0)
print(round(float(out.sum()), 4))
