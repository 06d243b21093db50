import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
rows = np.random.rand(240, 3).astype("float32")
answers = rows.sum(1, keepdims=True)


def network(outputs=1):
    return tf.keras.Sequential([tf.keras.Input((3,)), layers.Dense(outputs)])


def fingerprint(*models):
    return [float(each.sum()) for model in models for each in model.get_weights()]


