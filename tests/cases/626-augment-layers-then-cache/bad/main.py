import tensorflow as tf
from tensorflow.keras import layers

jitter = tf.keras.Sequential([layers.RandomFlip("horizontal"), layers.RandomRotation(0.1)])

def augmented(ds):
    return ds.map(lambda x, y: (jitter(x, training=True), y))

def tuned(ds):
    return ds.cache().prefetch(tf.data.AUTOTUNE)  # expect: random-before-cache

(x, y), _ = tf.keras.datasets.cifar10.load_data()
train_ds = tuned(augmented(tf.data.Dataset.from_tensor_slices((x, y)).batch(64)))
model = tf.keras.models.load_model("convnet.keras")
model.fit(train_ds, epochs=50)
