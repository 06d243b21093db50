import numpy as np
import tensorflow as tf

class Cutout:
    def __init__(self):
        self.count = 0

    def _apply(self, image):
        self.count += 1
        top = np.random.randint(24)
        image = image.copy()
        image[top:top + 8] = 0
        return image

    def __call__(self, image, label):
        return tf.ensure_shape(tf.numpy_function(self._apply, [image], tf.uint8), (32, 32, 3)), label

train, _ = tf.keras.datasets.cifar100.load_data()
ds = tf.data.Dataset.from_tensor_slices(train).cache().shuffle(9999).map(Cutout()).batch(64)
tf.keras.models.load_model("wide.keras").fit(ds, epochs=100)
