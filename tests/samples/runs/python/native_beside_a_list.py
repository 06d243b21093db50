import ctypes
import time

import numpy as np

malloc, kept = ctypes.CDLL(None).malloc, []
for step in range(400):  # cause: memory 200
    malloc(2**19)
    kept.append(np.ones(2**14))  # cause: container 50
    time.sleep(0.003)
