import time

import numpy as np
import tensorflow as tf


class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.seen = {"maps": []}

    def call(self, x):
        return x * 2

    def inspect(self, x):
        self.seen["maps"].append(self(x).numpy())  # cause: container 75


net = Net()
for step in range(300):
    net.inspect(tf.ones((256, 256)))
    time.sleep(0.002)
