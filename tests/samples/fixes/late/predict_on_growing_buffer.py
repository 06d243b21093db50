"""`predict` gets a buffer that starts at one row and grows without limit."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
seen = []
for step in range(200):
    seen.append(np.random.rand(3))
    out = model.predict(np.array(seen), verbose=0)
print(out.shape)
