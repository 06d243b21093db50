import numpy as np
import tensorflow as tf
plain_fit = tf.keras.Model.fit
def fit(self, *args, **options):
    plain_fit(self, *args, **options)
    self.set_weights([np.clip(w, -0.1, 0.1) for w in self.get_weights()])
tf.keras.Model.fit = fit
def undo():
    tf.keras.Model.fit = plain_fit
