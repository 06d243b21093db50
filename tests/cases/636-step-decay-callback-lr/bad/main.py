import keras
import numpy as np

class StepDecay(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        self.model.optimizer.lr = 0.1 * 0.5 ** (epoch // 10)  # expect: ignored-learning-rate

data = np.load("wine.npz")
model = keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(0.1), "mse")
model.fit(data["x"], data["y"], epochs=60, callbacks=[StepDecay()])
