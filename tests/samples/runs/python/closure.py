import time

import numpy as np


def make_logger():
    seen = {}

    def log(step, value):
        seen[step] = value  # cause: container 75

    return log


log = make_logger()
for step in range(300):
    log(step, np.ones(2**15))
    time.sleep(0.002)
