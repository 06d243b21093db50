import time

import numpy as np


seen = np.zeros((0, 2**15))
for step in range(120):
    seen = np.concatenate([seen, np.ones((1, 2**15))])  # cause: container 30
    time.sleep(0.004)
