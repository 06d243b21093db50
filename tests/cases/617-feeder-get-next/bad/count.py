import collections
import tensorflow as tf
from feeder import Feeder

words = collections.Counter()
with tf.Session() as sess:
    feeder = Feeder(sess, ["corpus.txt"])
    for step in range(50000):
        words.update(b" ".join(feeder.next_batch()).split())
