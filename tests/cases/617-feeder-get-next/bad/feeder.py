import tensorflow as tf

class Feeder:
    def __init__(self, sess, files):
        self.sess = sess
        self.it = tf.data.TextLineDataset(files).repeat().batch(100).make_one_shot_iterator()

    def next_batch(self):
        return self.sess.run(self.it.get_next())  # expect: iterator-in-loop
