import tensorflow as tf

class Corpus:
    def __init__(self, files):
        self.lines = tf.data.TextLineDataset(files)

    def drop_blank(self):
        self.lines.filter(lambda s: tf.strings.length(s) > 0)  # expect: discarded-dataset
        return self

    def batches(self, size):
        return self.lines.batch(size)
