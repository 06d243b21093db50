import collections
import time

import numpy as np

by_user = collections.defaultdict(list)
for step in range(1200):
    by_user[step % 40].append(np.ones(2**13))  # cause: container 75
    time.sleep(0.0005)
