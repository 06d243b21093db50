import collections
import time

import numpy as np

by_epoch, outputs, rounds = collections.defaultdict(list), {}, []
for epoch in range(60):
    outputs[epoch] = []
    rounds.append([])
    for step in range(10):
        by_epoch[epoch].append(np.ones(2**13))  # cause: container 37
        outputs[epoch].append(np.ones(2**13))  # cause: container 37
        rounds[-1].append(np.ones(2**13))  # cause: container 37
        time.sleep(0.001)
