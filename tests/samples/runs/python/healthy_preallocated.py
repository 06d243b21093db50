import time

import numpy as np


replay = np.zeros((300, 2**15))
for step in range(300):
    replay[step] = 1
    time.sleep(0.003)
