import time

import numpy as np


rows = []
for step in range(200):
    rows += [{"step": step + 0.5, "loss": n + 0.5} for n in range(1500)]  # cause: container 68
    time.sleep(0.002)
