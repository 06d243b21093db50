import time
import numpy as np
import tensorflow as tf

class Batches(tf.keras.utils.Sequence):
    def __len__(self):
        return 30

    def __getitem__(self, index):
        time.sleep(0.1)  # cause: input, more `workers`
        return np.ones((4, 4), "float32"), np.ones((4, 1), "float32")

model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(Batches(), verbose=0)
