import time

import numpy as np


firsts = []
firsts.append(np.ones(4))
for step in range(150):
    batch = np.ones((64, 1024))
    firsts.append(batch[0])  # cause: container 75
    time.sleep(0.004)
