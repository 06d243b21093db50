import numpy as np
import tensorflow as tf

class Replay:
    def __init__(self, path):
        self.frames = np.load(path)

    def sample(self, n):
        rows = self.frames[np.random.randint(len(self.frames), size=n)]
        ds = tf.data.Dataset.from_tensor_slices(rows)  # expect: dataset-in-loop
        return ds.map(lambda f: tf.cast(f, tf.float32) / 255.0).batch(n)

def train(model, replay):
    for step in range(100000):
        for frames in replay.sample(32):
            model.train_on_batch(frames, frames)

train(tf.keras.models.load_model("autoencoder.h5"), Replay("frames.npy"))
