import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.Input((8,)), tf.keras.layers.Dense(2048)])
features = model.predict(np.ones((9000, 8), "float32"), batch_size=16, verbose=0)
