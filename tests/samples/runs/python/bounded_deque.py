import collections
import time

import numpy as np

recent = collections.deque(maxlen=1000)
for step in range(200):
    recent.append(np.ones(2**15))  # bounded: buffer 250
    time.sleep(0.003)
