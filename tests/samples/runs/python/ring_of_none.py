import time

import numpy as np

ring = [None] * 500
for step in range(200):
    ring[step % 500] = np.ones(2**15)  # bounded: buffer 125
    time.sleep(0.003)
