import tensorflow as tf

class Encoder:
    def __init__(self, path):
        self.net = tf.keras.models.load_model(path)

    def encode(self, batch):
        try:
            fn = self._compiled
        except AttributeError:
            fn = self._compiled = tf.function(self.net, reduce_retracing=True)
        return fn(batch)

encoder = Encoder("encoder.keras")
for batch in tf.data.Dataset.load("pages").batch(64):
    print(encoder.encode(batch))
