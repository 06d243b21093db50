import keras
import torch

class Scheduled:
    def __init__(self):
        self.inner = keras.optimizers.Adam()

    @property
    def lr(self):
        return float(self.inner.learning_rate)

    @lr.setter
    def lr(self, value):
        self.inner.learning_rate = value

optimizer = Scheduled()
optimizer.lr = 3e-4
probe = torch.nn.Linear(8, 2)
probe_optimizer = torch.optim.Adam(probe.parameters(), lr=optimizer.lr)
