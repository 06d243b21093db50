import tensorflow as tf
from blocks import excite

class SENet(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.stem = tf.keras.layers.Conv2D(32, 3, activation="relu")

    def call(self, images):
        return excite(self.stem(images))
