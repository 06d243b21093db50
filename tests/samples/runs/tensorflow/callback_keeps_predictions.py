import time

import numpy as np
import tensorflow as tf


class Keep(tf.keras.callbacks.Callback):
    def __init__(self):
        super().__init__()
        self.kept = []

    def on_train_batch_end(self, batch, logs=None):
        self.kept.append(tf.fill((256, 256), float(batch)))  # cause: container 75
        time.sleep(0.003)


model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.ones((300, 4)), np.ones(300), batch_size=1, verbose=0, callbacks=[Keep()])
