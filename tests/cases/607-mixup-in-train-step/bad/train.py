import tensorflow as tf
from mixing import mixup

class Mixed(tf.keras.Model):
    def train_step(self, data):
        x, y = data
        return super().train_step(mixup(x, y))

inputs = tf.keras.Input((64,))
model = Mixed(inputs, tf.keras.layers.Dense(5, activation="softmax")(inputs))
model.compile("adam", "categorical_crossentropy")
model.fit(tf.data.Dataset.load("embeddings").batch(128), epochs=30)
