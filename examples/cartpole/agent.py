"""A small Q-learning agent, with the two mistakes that most such agents have."""

import random

import numpy as np
import tensorflow as tf


class Agent:
    def __init__(self):
        layers = tf.keras.layers
        self.model = tf.keras.Sequential([layers.Dense(24, "relu"), layers.Dense(2)])
        self.model.compile("adam", "mse")
        self.memory = []

    def act(self, state):
        return int(self.model.predict(state, verbose=0).argmax())

    def replay(self):
        states, targets = map(np.array, zip(*random.sample(self.memory, 32), strict=True))
        self.model.fit(states, targets, verbose=0)
