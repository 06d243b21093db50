import functools
import time

import numpy as np


@functools.lru_cache(maxsize=None)  # cause: container 75
def embed(word):
    return np.ones(2**15)


for step in range(300):
    embed(step)
    time.sleep(0.002)
