import time

import numpy as np


class Visits:
    __slots__ = ("states",)

    def __init__(self):
        self.states = set()


visits = Visits()
for step in range(600):
    visits.states.add(np.full(2**14, step).tobytes())  # cause: container 75
    time.sleep(0.001)
