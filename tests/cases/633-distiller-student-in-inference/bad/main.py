import tensorflow as tf
from tensorflow.keras import layers

class Distiller(tf.keras.Model):
    def __init__(self, teacher):
        super().__init__()
        self.teacher = teacher
        self.student = tf.keras.Sequential([layers.Dense(64), layers.BatchNormalization(), layers.Dense(10)])

    def train_step(self, x):
        soft = self.teacher(x, training=False)
        with tf.GradientTape() as tape:
            out = self.student(x)  # expect: missing-training-flag
            loss = tf.reduce_mean(tf.square(out - soft))
        own = self.student.trainable_variables
        self.optimizer.apply_gradients(zip(tape.gradient(loss, own), own))
        return {"loss": loss}

distiller = Distiller(tf.keras.models.load_model("big.keras"))
distiller.compile(optimizer="adam")
distiller.fit(tf.data.Dataset.load("unlabelled").batch(64), epochs=5)
