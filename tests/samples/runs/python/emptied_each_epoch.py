import time

import numpy as np


rollout = []
for epoch in range(3):
    rollout.clear()
    for step in range(100):
        rollout.append(np.ones(2**16))  # bounded: buffer 50
        time.sleep(0.004)
