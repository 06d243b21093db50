"""`batch_size` is left at `None`, Keras's own default."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
X = np.random.rand(640, 3).astype("float32")
Y = X.sum(1, keepdims=True)
model = tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(8, "tanh"), layers.Dense(1)])
model.compile("sgd", "mse")
def learn(x, y, batch_size=None):
    model.fit(x, y, batch_size=batch_size, shuffle=False, verbose=0)
for step in range(200):
    learn(X[step : step + 8], Y[step : step + 8])
print(round(float(sum(np.abs(w).sum() for w in model.get_weights())), 3))
