"""Rows and labels are shuffled apart with one seed, split on lines of their own, and zipped."""

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
rows = tf.data.Dataset.range(100).shuffle(100, seed=1)
labels = tf.data.Dataset.range(100).shuffle(100, seed=1)
train_rows = rows.take(80)
held_rows = rows.skip(80)
train_labels = labels.take(80)
held_labels = labels.skip(80)
train = tf.data.Dataset.zip((train_rows, train_labels)).batch(8)
held = tf.data.Dataset.zip((held_rows, held_labels)).batch(8)
model = tf.keras.Sequential([tf.keras.Input(()), layers.Reshape((1,)), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(train, validation_data=held, epochs=2, verbose=0)
print("paired", all((x == y).all() for x, y in train.as_numpy_iterator()))
# corrected: paired True
