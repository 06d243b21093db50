import tensorflow as tf

class Census:
    def __init__(self, ds):
        self.batches = iter(ds.repeat())
        self.seen = tf.Variable(0)

    def _collect(self, into, batch):
        into.append(tf.reduce_mean(batch))
        self.seen.assign_add(tf.shape(batch)[0])

    @tf.function
    def step(self):
        means = []
        for _ in range(4):
            self._collect(means, next(self.batches))
        return tf.add_n(means) / 4

census = Census(tf.data.Dataset.load("readings").batch(32))
history = [census.step() for step in range(2000)]
