import time

import numpy as np


transitions, state = [], np.ones(2**15)
for step in range(300):
    following = np.ones(2**15)
    transitions.append({"state": state, "following": following})  # cause: container 75
    state = following
    time.sleep(0.002)
