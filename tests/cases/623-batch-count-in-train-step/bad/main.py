import tensorflow as tf

class Warm(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.head = tf.keras.layers.Dense(1)
        self.batches_done = 0

    def call(self, x):
        return self.head(x)

    def train_step(self, data):
        self.batches_done += 1  # expect: traced-side-effect  # allow: stale-capture
        return super().train_step(data)

model = Warm()
model.compile("adam", "mae")
model.fit(tf.data.Dataset.load("prices").batch(64), epochs=10)
print("trained on", model.batches_done, "batches")
