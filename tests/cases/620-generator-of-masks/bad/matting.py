import tensorflow as tf

class Matter:
    def __init__(self):
        self.unet = tf.keras.models.load_model("matte.keras")

    def __call__(self, frame):
        return self.unet(frame[None] / 255.0, training=False)[0]  # expect: eager-model-call
