import os
os.environ["KERAS_BACKEND"] = "jax"
import keras
import numpy as np

class Sampling(keras.layers.Layer):
    def __init__(self, seed=1337):
        super().__init__()
        self.seed = seed

    def call(self, mean):
        return mean + keras.random.normal(keras.ops.shape(mean), seed=self.seed)  # expect: frozen-random

model = keras.Sequential([keras.layers.Dense(2), Sampling(), keras.layers.Dense(784)])
model.compile("adam", "mse")
digits = np.load("digits.npy")
model.fit(digits, digits, epochs=30)
