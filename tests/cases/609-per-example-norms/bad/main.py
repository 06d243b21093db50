import tensorflow as tf

def row_norm(row):
    return tf.norm(row - tf.reduce_mean(row))

class Audit:
    def __init__(self):
        self.largest = 0.0

    def spreads(self, batch):
        return tf.vectorized_map(row_norm, batch)  # expect: hidden-function

    def observe(self, batch):
        self.largest = max(self.largest, float(tf.reduce_max(self.spreads(batch))))

audit = Audit()
for batch in tf.data.Dataset.load("activations").batch(64):
    audit.observe(batch)
