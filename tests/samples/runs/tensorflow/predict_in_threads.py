import threading
import time

import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.predict(np.ones((1, 4)), verbose=0)
double, is_done = tf.function(lambda x: x * 2), threading.Event()


def keep_busy():
    while not is_done.wait(0.001):
        double(tf.ones(1))


def serve():
    for request in range(16):
        model.predict(np.ones((1, 4)), verbose=0)  # cause: pipelines


threads = [threading.Thread(target=work) for work in (keep_busy, serve, serve)]
for thread in threads:
    thread.start()
for thread in threads[1:]:
    thread.join()
is_done.set()
