import tensorflow as tf

class Loader:
    def __init__(self, x, y):
        self.ds = tf.data.Dataset.from_tensor_slices((x, y)).repeat().batch(128)

    def get_batch(self):
        return next(iter(self.ds))  # expect: restarted-iterator
