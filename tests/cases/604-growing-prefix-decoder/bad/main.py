import tensorflow as tf

class Writer:
    def __init__(self, path):
        self.lm = tf.keras.models.load_model(path)

    @tf.function
    def logits(self, tokens):
        return self.lm(tokens, training=False)[:, -1]

    def extend(self, tokens):
        scores = self.logits(tokens)  # expect: shape-retrace
        return tf.concat([tokens, tf.random.categorical(scores, 1, dtype=tf.int32)], axis=1)

writer = Writer("poems.keras")
text = tf.constant([[1]])
for _ in range(400):
    text = writer.extend(text)
print(text)
