import numpy as np
from tensorflow.keras.models import load_model

class Diagnosis:
    def __init__(self):
        self.net = load_model("leaves.h5")  # expect: model-in-loop

    def label(self, pixels):
        return int(self.net.predict_on_batch(np.array([pixels])).argmax())
