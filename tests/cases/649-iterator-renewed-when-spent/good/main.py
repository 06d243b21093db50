import tensorflow as tf

class Cycler:
    def __init__(self, ds):
        self.ds, self.it = ds, iter(ds)

    def draw(self):
        try:
            return next(self.it)
        except StopIteration:
            self.it = iter(self.ds)
            return next(self.it)

source = Cycler(tf.data.Dataset.load("pairs").shuffle(1000).batch(16))
model = tf.keras.models.load_model("siamese.keras")
for step in range(40000):
    model.train_on_batch(*source.draw())
