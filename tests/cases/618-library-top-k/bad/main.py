import tensorflow as tf

class Recommender(object):
    def __init__(self, checkpoint):
        self.sess = tf.Session()
        self.items = tf.get_variable("items", [50000, 64])
        self.users = tf.get_variable("users", [9000, 64])
        tf.train.Saver().restore(self.sess, checkpoint)

    def recommend(self, user_id, k=10):
        taste = tf.nn.embedding_lookup(self.users, [user_id])  # expect: graph-op-in-loop
        scores = tf.matmul(taste, self.items, transpose_b=True)
        return self.sess.run(tf.nn.top_k(scores, k).indices)[0]
