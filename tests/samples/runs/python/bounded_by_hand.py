import time

import numpy as np


class Replay:
    def __init__(self, capacity):
        self.capacity, self.items = capacity, []

    def add(self, item):
        self.items.append(item)  # bounded: buffer 125
        if len(self.items) > self.capacity:
            self.items.pop(0)


replay = Replay(500)
for step in range(200):
    replay.add(np.ones(2**15))
    time.sleep(0.003)
