import time

import numpy as np


def smooth(frame, past=[]):
    past.append(frame)  # cause: container 75
    return past[-1]


for step in range(300):
    smooth(np.ones(2**15))
    time.sleep(0.002)
