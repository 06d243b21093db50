import time
import numpy as np
import tensorflow as tf

class Report(tf.keras.callbacks.Callback):
    def on_train_batch_end(self, batch, logs=None):
        time.sleep(0.1)  # cause: callbacks, after every batch

model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.zeros((120, 4)), np.zeros((120, 1)), batch_size=4, verbose=0, callbacks=[Report()])
