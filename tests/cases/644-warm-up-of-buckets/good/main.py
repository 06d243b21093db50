import tensorflow as tf

class Bucketed:
    def __init__(self, path):
        self.model = tf.keras.models.load_model(path)
        self.graphs = {}
        for length in range(32, 544, 32):
            fn = tf.function(self.model, jit_compile=True)
            self.graphs[length] = fn.get_concrete_function(tf.TensorSpec((1, length), tf.int32))

    def __call__(self, ids):
        length = -(-len(ids) // 32) * 32
        return self.graphs[length](tf.constant([ids + [0] * (length - len(ids))]))
