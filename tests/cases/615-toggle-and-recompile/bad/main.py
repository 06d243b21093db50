import numpy as np
from tensorflow import keras

def set_trainable(net, flag):
    net.trainable = flag
    net.compile(optimizer="rmsprop", loss="binary_crossentropy")  # expect: compile-in-loop

critic = keras.models.load_model("critic.h5")
stack = keras.models.load_model("stack.h5")
samples, marks = np.load("samples.npy"), np.load("marks.npy")
for step in range(8000):
    pick = np.random.randint(len(samples), size=64)
    set_trainable(critic, True)
    critic.train_on_batch(samples[pick], marks[pick])
    set_trainable(critic, False)
    stack.train_on_batch(np.random.randn(64, 20), np.ones(64))
